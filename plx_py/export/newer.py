"""What PostgreSQL 18 has and 14 lacks. Written by tools/newer_names.py."""

from plx_py.ir.expr_types import vocabulary

VERSION = 18
FUNCTIONS = vocabulary(
    """any_value any_value_transfn array_reverse array_sample array_shuffle array_sort
    binary_upgrade_add_sub_rel_state binary_upgrade_logical_slot_has_caught_up
    binary_upgrade_replorigin_advance binary_upgrade_set_next_heap_relfilenode
    binary_upgrade_set_next_index_relfilenode binary_upgrade_set_next_pg_tablespace_oid
    binary_upgrade_set_next_toast_relfilenode bytea bytea_larger bytea_smaller casefold crc32
    crc32c date_add date_subtract erf erfc gamma generate_series
    gist_translate_cmptype_common has_largeobject_privilege has_parameter_privilege hashbool
    hashboolextended hashbytea hashbyteaextended hashcid hashcidextended hashdate
    hashdateextended hashxid hashxid8 hashxid8extended hashxidextended icu_unicode_version
    int2 int4 int8 json json_agg_strict json_array json_arrayagg json_exists json_object
    json_object_agg_strict json_object_agg_unique json_object_agg_unique_strict
    json_objectagg json_query json_scalar json_serialize json_strip_nulls json_table
    json_value jsonb_agg_strict jsonb_object_agg_strict jsonb_object_agg_unique
    jsonb_object_agg_unique_strict jsonb_populate_record_valid jsonb_strip_nulls lgamma max
    merge_action min pg_available_wal_summaries pg_backup_start pg_backup_stop pg_basetype
    pg_clear_attribute_stats pg_clear_relation_stats pg_column_toast_chunk_id
    pg_create_logical_replication_slot pg_database_collation_actual_version pg_get_acl
    pg_get_aios pg_get_loaded_modules pg_get_publication_tables pg_get_sequence_data
    pg_get_shmem_allocations_numa pg_get_wait_events pg_get_wal_resource_managers
    pg_get_wal_summarizer_state pg_ident_file_mappings pg_input_error_info pg_input_is_valid
    pg_log_standby_snapshot pg_logical_emit_message pg_ls_logicalmapdir pg_ls_logicalsnapdir
    pg_ls_replslotdir pg_ls_summariesdir pg_numa_available pg_read_binary_file pg_read_file
    pg_restore_attribute_stats pg_restore_relation_stats pg_settings_get_flags
    pg_split_walfile_name pg_stat_force_next_flush pg_stat_get_backend_io
    pg_stat_get_backend_subxact pg_stat_get_backend_wal
    pg_stat_get_checkpointer_buffers_written pg_stat_get_checkpointer_num_performed
    pg_stat_get_checkpointer_num_requested pg_stat_get_checkpointer_num_timed
    pg_stat_get_checkpointer_restartpoints_performed
    pg_stat_get_checkpointer_restartpoints_requested
    pg_stat_get_checkpointer_restartpoints_timed pg_stat_get_checkpointer_slru_written
    pg_stat_get_checkpointer_stat_reset_time pg_stat_get_checkpointer_sync_time
    pg_stat_get_checkpointer_write_time pg_stat_get_db_conflict_logicalslot
    pg_stat_get_db_parallel_workers_launched pg_stat_get_db_parallel_workers_to_launch
    pg_stat_get_io pg_stat_get_lastscan pg_stat_get_recovery_prefetch
    pg_stat_get_subscription_stats pg_stat_get_total_analyze_time
    pg_stat_get_total_autoanalyze_time pg_stat_get_total_autovacuum_time
    pg_stat_get_total_vacuum_time pg_stat_get_tuples_newpage_updated
    pg_stat_get_xact_tuples_newpage_updated pg_stat_have_stats pg_stat_reset_backend_stats
    pg_stat_reset_subscription_stats pg_stop_making_pinned_objects pg_sync_replication_slots
    pg_timezone_abbrevs_abbrevs pg_timezone_abbrevs_zone pg_wal_summary_contents random
    random_normal range_agg record_larger record_smaller regexp_count regexp_instr
    regexp_like regexp_replace regexp_substr reverse system_user timestamptz_hash
    timestamptz_hash_extended timezone to_bin to_oct to_regtypemod unicode_assigned
    unicode_version uuid_extract_timestamp uuid_extract_version uuidv4 uuidv7 xid8_larger
    xid8_smaller xmltext"""
)
NAMES = vocabulary(
    """allow_alter_system archive_library autovacuum_vacuum_max_threshold autovacuum_worker_slots
    commit_timestamp_buffers createrole_self_grant debug_io_direct
    debug_logical_replication_streaming debug_parallel_query enable_distinct_reordering
    enable_group_by_reordering enable_presorted_aggregate enable_self_join_elimination
    estonian event_triggers extension_control_path file_copy_method file_extend_method
    gss_accept_delegation huge_pages_status icu_validation_level
    idle_replication_slot_timeout io_combine_limit io_max_combine_limit io_max_concurrency
    io_method io_workers log_lock_failures log_startup_progress_interval
    max_active_replication_origins max_notify_queue_pages
    max_parallel_apply_workers_per_subscription md5_password_warnings
    multixact_member_buffers multixact_offset_buffers notify_buffers num_os_semaphores
    oauth_validator_libraries output_plugin_libraries pg_aios pg_c_utf8 pg_checkpoint
    pg_create_subscription pg_ident_file_mappings pg_maintain pg_parameter_acl
    pg_publication_namespace pg_shmem_allocations_numa pg_signal_autovacuum_worker
    pg_stat_checkpointer pg_stat_io pg_stat_recovery_prefetch pg_stat_subscription_stats
    pg_unicode_fast pg_use_reserved_connections pg_wait_events recovery_prefetch
    recursive_worktable_factor reserved_connections scram_iterations security_invoker
    send_abort_for_crash send_abort_for_kill serializable_buffers shared_memory_size
    shared_memory_size_in_huge_pages ssl_groups ssl_tls13_ciphers stats_fetch_consistency
    subtransaction_buffers summarize_wal sync_replication_slots synchronized_standby_slots
    system_user trace_connection_negotiation track_cost_delay_timing transaction_buffers
    transaction_timeout unicode vacuum_buffer_usage_limit
    vacuum_max_eager_freeze_failure_rate vacuum_truncate wal_decode_buffer_size
    wal_summary_keep_time"""
)
