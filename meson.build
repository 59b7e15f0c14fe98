project(
  'plruby',
  'c',
  version: '0.2.0',
  license: 'MIT AND Unicode-3.0 AND PostgreSQL',
  meson_version: '>= 1.3',
  default_options: ['c_std=gnu11', 'warning_level=2', 'werror=true', 'buildtype=release'],
)

py = import('python').find_installation(pure: false)

pg_config = find_program(get_option('pg_config'), required: false)
if not pg_config.found()
  error('pg_config was not found. Install the server\'s development files, or name it: '
    + 'pip install . -Csetup-args=-Dpg_config=/path/to/pg_config')
endif

# Only the directories: the compiler and flags that pg_config names may not exist here.
pg_version = run_command(pg_config, '--version', check: true).stdout().split()[1]
pg_major = pg_version.split('.')[0].split('beta')[0].split('rc')[0].split('devel')[0]
pg_headers = run_command(pg_config, '--includedir-server', check: true).stdout().strip()
pg_other_headers = run_command(pg_config, '--includedir', check: true).stdout().strip()

fs = import('fs')
if pg_major.to_int() < 14
  error('plruby needs PostgreSQL 14 or later, not ' + pg_version)
elif not fs.exists(pg_headers / 'postgres.h')
  error('The headers of PostgreSQL @0@ are missing. On Debian: apt install postgresql-server-dev-@0@'.format(pg_major))
endif

# `plruby install` takes the server's files from here.
server_dir = py.get_install_dir() / 'plx_py' / 'server'

shared_module(
  'plruby',
  'ext/compile.c',
  'ext/direct/borrow.c',
  'ext/direct/calls.c',
  'ext/direct/run.c',
  'ext/direct/steps.c',
  'ext/direct/variables.c',
  'ext/encoding.c',
  'ext/errors.c',
  'ext/events.c',
  'ext/helpers.c',
  'ext/inline.c',
  'ext/loader.c',
  'ext/native/arrays.c',
  'ext/native/bytes.c',
  'ext/native/dates.c',
  'ext/native/floats.c',
  'ext/native/items.c',
  'ext/native/json.c',
  'ext/native/json_order.c',
  'ext/native/json_scalars.c',
  'ext/native/json_text.c',
  'ext/native/keys.c',
  'ext/native/letters.c',
  'ext/native/matcher.c',
  'ext/native/numbers.c',
  'ext/native/patterns.c',
  'ext/native/spans.c',
  'ext/native/strings.c',
  'ext/native/twins.c',
  'ext/native/untyped.c',
  'ext/plpython.c',
  'ext/plruby.c',
  'ext/questions.c',
  'ext/stored.c',
  name_prefix: '',
  c_args: [
    '-D_GNU_SOURCE',
    '-isystem' + pg_headers,
    '-idirafter' + pg_other_headers,
    '-idirafter' + (meson.current_source_dir() / 'ext' / 'compat'),
    '-fno-strict-aliasing',
    '-fwrapv',
    '-ffp-contract=off',
    '-Wdeclaration-after-statement',
    '-Wmissing-prototypes',
    '-Wno-unused-parameter',
  ],
  dependencies: [dependency('dl'), meson.get_compiler('c').find_library('m')],
  install: true,
  install_dir: server_dir / pg_major,
)

core_source = custom_target(
  input: ['ext/core/generate.py', 'ext/core/api.h', 'ext/core/relay.h'],
  output: 'core.c',
  command: [py, '@INPUT@', '@OUTPUT@'],
)

# CFFI's generated code is not ours to keep free of warnings.
core_glue = static_library(
  'core_glue',
  core_source,
  include_directories: 'ext/core',
  dependencies: py.dependency(),
  override_options: ['warning_level=0', 'werror=false'],
)

# It does not link libpython: the handler loads the one that plpython3 uses, if there is one.
shared_module(
  'core',
  'ext/core/relay.c',
  'ext/core/start.c',
  name_prefix: '',
  link_whole: core_glue,
  dependencies: py.dependency(),
  install: true,
  install_dir: server_dir / pg_major,
)

bytecode = run_command(
  py, '-c',
  'import glob; print(*glob.glob("**/__pycache__", root_dir="plx_py", recursive=True))',
  check: true,
).stdout().split()
install_subdir('plx_py', install_dir: py.get_install_dir(), exclude_directories: bytecode)
install_subdir('sql', install_dir: server_dir)
install_subdir('licenses', install_dir: server_dir)
install_data('LICENSE', 'NOTICE', install_dir: server_dir)
