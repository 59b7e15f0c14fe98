"""String, Symbol and the modules that work on text, against Ruby on random short strings."""

import re
import subprocess
from pathlib import Path
from random import Random

import pytest

from tests.methods.programs import Program, ask_ruby, compare
from tests.support import gaps

ROOT = Path(__file__).parents[2]
ROWS = 40
NOUNS = """s es ax is test octop vir us i alias status bu buffal o t um a sis fe f l hive y qu x ch
    ss sh matr vert ix ex m ouse ice ox en quiz zes n ews analy ses ves ies eries ovies shoe ices
    database person People MAN men child ren sex move zombie rice fish ß é _ S"""

# The pieces that `s` and the shorter `t` are made of, then expressions, set apart by two spaces.
# `i` and `n` are small Integers, and `f` is true or false.
CASES = [
    (
        "aZé ßİǅσΣŉᾈაı1ÿµ",
        """s.downcase  s.upcase  s.capitalize  s.swapcase  s.downcase(:fold)  s.upcase(:ascii)
        s.capitalize(:ascii)  s.casecmp(t)  s.casecmp?(s.upcase)  s.upcase_first  s.ascii_only?
        s.to_sym.upcase  [s.downcase!,s]  [s.capitalize!,s]  s.ord  s.bytes  s.codepoints  s.sum
        s.bytesize  s.getbyte(i)""",
    ),
    (
        'a#{$@"\\\n\x1b\x7f\x01é\u2028\xad\x85\U000e0001\U0010ffff😀 ',
        "s  s.dump  s.to_sym",
    ),
    (
        "ae\u0301\r\n\u200d👩🏽🇫🇷é\u0903",
        """s.grapheme_clusters  s.truncate_bytes(n+4,omission:"..")  I18n.transliterate(s)
        s.unpack1("H*")
        s.unicode_normalize(:nfd).encode("ASCII",undef: :replace,replace:"")  s.unpack("U*")""",
    ),
    ("aA_1?!=@$-+*<>[]~é", "t.to_sym"),
    ("00129_-+ dxbF", "s.to_i  s.to_i(16)  s.to_i(2)  s.to_i(0)  s.hex  s.oct"),
    (["0", "1", "25", "_", "-", " ", ".", "e1 ", "x"], "s.to_f"),
    (
        "a \r\n\t\x0b\xa0é",
        """s.strip  s.lstrip  s.rstrip  s.chop  s.chomp  s.chomp(t)  s.squish  t.blank?  t.presence
        s.split  s.split(nil,i)  s.lines  s.lines(chomp:f)  s.each_line(chomp:f).to_a  s.indent(2)
        s.strip_heredoc  s.truncate_words(i)  [s.strip!,s]  [s.chomp!,s]  [s.squish!,s]""",
    ),
    (
        "aaAé",
        """s.size  s.empty?  s.reverse  s.chars  s.chr  s[i]  s[i,n]  s[i..n]  s[i...n]  s[i..]
        s[..n]  s[t]  s.index(t)  s.index(t,i)  s.rindex(t)  s.rindex(t,i)  s.partition(t)
        s.rpartition(t)  s.include?(t)  s.start_with?(t)  s.end_with?(t,"é")  s.split(t)
        s.start_with?(*t.chars)  s.split(t,i)  s.delete_prefix(t)  s.delete_suffix(t)  s*i  "-"*i
        s.ljust(n,t)  s.rjust(n,t)  s.center(n+3,t)  s.first(i)  s.last(i)  s.from(i)  s.to(i)
        s.truncate(n,omission:t)  s.truncate(n,separator:t)  s.truncate(n,separator:/A/)
        s.remove(t,"A")  s.each_char.with_index.to_a  s.to_sym[i,n]  (s[i]=t;s)  (s[i,n]=t;s)
        (s[i..n]=t;s)  (s[t]="x";s)  s.insert(i,t)  s.prepend(t,"b")  s.concat(t,s)
        [s.slice!(i),s]  [s.slice!(i..n),s]  [s.slice!(t),s]  [s.slice!(i,n),s]  s.replace(t)""",
    ),
    (
        "abz^\\é]",
        """s.tr(t,"xy")  s.tr("a-z",t)  s.tr("^a-c","*")  s.tr_s(t,"*")  s.delete(t)  s.squeeze
        s.count(t,"^b")  s.squeeze(t)  s.delete("]-a")  [s.tr!(t,"a"),s]  [s.delete!(t),s]""",
    ),
    ("azzZ99-.0", 's.succ  t.upto("zz",f).first(30)'),
    (
        [*"aabAB1__ -/'(éÉ", "::", "_id"],
        """s.underscore  s.camelize  s.camelize(:lower)  s.humanize  s.titleize  s.dasherize
        s.humanize(capitalize:f,keep_id_suffix:true)  s.parameterize  s.demodulize  s.foreign_key
        s.parameterize(separator:"_",preserve_case:f)  s.deconstantize  s.classify""",
    ),
    (NOUNS.split(), "t.pluralize  t.singularize  t.pluralize(i)  t.tableize"),
    (
        ["é", "?>~", "a" * 27],
        """Digest::MD5.hexdigest(s)  Digest::SHA1.hexdigest(s)  Digest::SHA256.hexdigest(s)
        Digest::SHA512.base64digest(s)  OpenSSL::HMAC.hexdigest("SHA256",s,t)  Zlib.crc32(s)
        Base64.strict_encode64(OpenSSL::HMAC.digest("sha1",s,t))  Base64.encode64(s)
        Base64.urlsafe_encode64(s,padding:f)  Digest::MD5.digest(s).unpack1("H*")
        OpenSSL::HMAC.hexdigest(OpenSSL::Digest::SHA1.new,s,t)  Digest::MD5.new.hexdigest(s)
        s.bytes.pack("C*").force_encoding("UTF-8")  s.codepoints.pack("U*")  [s].pack("m0")
        Base64.decode64(Base64.encode64(s)).force_encoding("UTF-8")""",
    ),
    (
        ["YQ", "YWI", "YWJj", "=", "==", "Pz8_"],
        "Base64.strict_decode64(t).bytes  Base64.urlsafe_decode64(t).bytes",
    ),
    (
        [*"a~*_ +<\"'&é", "%41", "&lt;", "&#233;", "&amp;"],
        """CGI.escapeHTML(s)  CGI.unescapeHTML(s)  CGI.escape(s)  CGI.unescape(s)  ERB::Util.u(s)
        URI.encode_www_form_component(s)  URI.decode_www_form_component(s)
        URI.encode_www_form(q:s,r:[t,i])  {z:s,a:[i,n],m:{"k"=>f}}.to_query""",
    ),
    (
        [
            "/",
            "//",
            "a.b",
            "@",
            ":",
            ":80",
            "?",
            "#",
            "%41",
            "%",
            "=",
            "&",
            " ",
            "\\",
            "[::1]",
            "é",
        ],
        """URI("https://"+s).then{[_1.userinfo,_1.hostname,_1.port,_1.request_uri,_1.fragment]}
        URI.parse(s).then{[_1.scheme,_1.host,_1.path,_1.query,_1.is_a?(URI::HTTP),_1.to_s]}
        URI.parse("A:"+s).then{[_1.scheme,_1.opaque,_1.to_s]}  URI.decode_www_form(s)""",
    ),
    (
        "ab..//",
        """File.basename(s)  File.basename(s,".*")  File.basename(s,t)  File.extname(s)
        File.dirname(s)  File.join(s,t,"x")  File.expand_path("./"+s,"/srv/a")
        Pathname(s).cleanpath  Pathname(s)+t  Pathname(t).join(s,t)  Pathname(s).parent
        Pathname(s).each_filename.to_a  Pathname(s)<=>Pathname(t)""",
    ),
]


@pytest.fixture(scope="module")
def drawn():
    random = Random(1)

    def text(pieces, most):
        return "".join(random.choices(pieces, k=random.randint(0, most)))

    def row(pieces):
        numbers = random.randint(-6, 6), random.randint(-3, 7)
        return [text(pieces, 7), text(pieces, 2), *numbers, random.random() < 0.5]

    parameters = {"s": "text", "t": "text", "i": "int", "n": "bigint", "f": "boolean"}
    programs = [
        Program(f"({source}).inspect", parameters, [row(pieces) for _ in range(ROWS)], case=source)
        for pieces, expressions in CASES
        for source in re.split(r"\s{2,}", expressions)
    ]
    return programs, ask_ruby(programs)


@pytest.mark.parametrize("options", ["LOCALE 'C'", "LOCALE_PROVIDER icu ICU_LOCALE 'tr'"])
def test_gives_rubys_answer(new_database, icu_database, drawn, options):
    if "icu" in options and icu_database is None:
        pytest.skip("this server has no ICU databases")
    results = compare(new_database(options).connection, *drawn)
    if failures := {r.program.body: str(r.gap) for r in results if r.reason}:
        pytest.fail("\n".join(failures.values()), pytrace=False)


@pytest.mark.parametrize("encoding", ["LATIN1", "SQL_ASCII"])
def test_other_encodings(new_database, drawn, encoding):
    database = new_database(f"ENCODING '{encoding}' LOCALE 'C'")
    database.execute("SET client_encoding = 'UTF8'")
    programs, answers = drawn
    if encoding == "LATIN1":  # The server takes no argument that the database cannot hold.
        answers = [
            [outcome if fits_latin1(row) else {"unknown": "encoding"} for row, outcome in rows]
            for rows in map(zip, (program.rows for program in programs), answers)
        ]
    results = [r for r in compare(database.connection, programs, answers) if r.reason]
    assert [str(result.gap) for result in results if is_ascii(result)] == []
    gaps.expect(f"strings_{encoding.lower()}", [result.gap for result in results])


def is_ascii(result):
    """A backslash in the arguments stands for a character that does not print."""
    arguments = str(result.row)
    return f"{arguments}{result.program.body}{result.ruby}".isascii() and "\\" not in arguments


def fits_latin1(row):
    return all(ord(character) < 256 for character in row[0] + row[1])


def test_ignores_a_nondeterministic_collation(icu_db, rails):
    icu_db.execute(
        "CREATE COLLATION loose (provider = icu, locale = 'und-u-ks-level1', deterministic = false)"
    )
    body = """[s.include?(t), s.index(t), s.end_with?(t), s.start_with?(t), s.split(t), s[0],
      s.squeeze, s.tr(t, "x"), s.delete(t), s.chomp(t), s.casecmp?("e"), s.blank?, s.lines(t),
      s.titleize].inspect"""
    icu_db.create("(s text, t text) RETURNS text", body)
    got = icu_db.value("SELECT f('éEeÉ' COLLATE loose, 'e')")
    assert [got] == rails.run(body, ["s", "t"], [["éEeÉ", "e"]])


@pytest.mark.parametrize("method", ["downcase", "upcase", "swapcase", "capitalize", "inspect"])
def test_knows_every_cased_character(agrees, method):
    planes = [
        range(1, 0x2D30),
        range(0xA640, 0xABC0),
        range(0xFB00, 0x10D00),
        range(0x1E900, 0x1E950),
    ]
    texts = ["".join(map(chr, codes)) for codes in planes]
    agrees("(s text) RETURNS text", f"s.chars.map(&:{method}).join", *texts)


def test_unicode_tables_are_as_generated():
    generated = subprocess.check_output(
        ["ruby", "-Ku", ROOT / "tools/unicode_tables.rb"], text=True
    )
    kept = (ROOT / "sql/helpers/21_unicode.sql").read_text(encoding="ascii")
    if generated.splitlines()[0] != kept.splitlines()[0]:
        pytest.skip("this Ruby has another version of Unicode")
    assert generated == kept


@pytest.mark.parametrize(
    ("call", "pattern"),
    [
        ("uuid", r"[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}"),
        ("hex", "[0-9a-f]{32}"),
        ("hex(7)", "[0-9a-f]{14}"),
        ("base64(10)", "[A-Za-z0-9+/]{14}=="),
        ("urlsafe_base64", r"[-\w]{22}"),
        ("alphanumeric(12)", "[A-Za-z0-9]{12}"),
        ("base58(24)", "[1-9A-HJ-NP-Za-km-z]{24}"),
        ("random_number(10**15)", r"\d{1,15}"),
        ("random_number(10**14...10**15)", r"\d{15}"),
    ],
)
def test_secure_random_gives_new_tokens(db, call, pattern):
    db.create("() RETURNS text[]", f"(1..20).map {{ SecureRandom.{call}.to_s }}")
    tokens = db.value("SELECT f()")
    assert len(set(tokens)) == 20
    assert all(re.fullmatch(pattern, token) for token in tokens)


@pytest.mark.parametrize(
    ("body", "message", "hint"),
    [
        ('s.encode("ISO-8859-1")', "always UTF-8", "convert_to"),
        ("s[0.5..2]", "Range of Float", "to_i"),
        ("File.read(s)", '"read" for File is not supported', "no access to files"),
        ('"#{Digest::MD5.digest(s)}"', "raw bytes", "hexdigest"),
    ],
)
def test_refuses_with_an_alternative(refuses, body, message, hint):
    refuses("(s text) RETURNS text", body, message, hint=hint)
