# A dbt project, in parts that share no node. In a part, `$` stands for its name, and SOURCE for its
# own table raw.$ (id integer, made_at timestamp, amount integer, note text).
#
#   source                  properties of that table
#   model, snapshot, seed   properties of a node called $. Its `sql` is `select * from SOURCE` unless given
#   reader                  adds a table that selects id and amount from it
#   files, yaml             further files, and further properties, as dbt takes them
#   adapters                where it is built, if not on both

plain_sql:
  model: {config: {materialized: view}}
  files:
    models/$_total.sql: select note, sum(amount) as total from {{ ref('$') }} group by 1
    models/$_large.sql: select note from {{ ref('$_total') }} where total > 1
dates_and_text:
  model:
    sql: select id, date_trunc('day', made_at) as day, upper(note) as loud, cast(made_at as date) + amount as due from SOURCE
    config: {materialized: table}
unions:
  model: {config: {materialized: table}}
  files:
    models/$_both.sql: select id, amount from {{ ref('$') }} union all select 7, 8
    models/$_joined.sql: select id from {{ ref('$') }} join (select cast('1' as text) as note) n using (note)
ephemeral:
  adapters: [duckdb]
  model: {config: {materialized: ephemeral}}
  reader: true
python:
  adapters: [duckdb]
  files:
    models/$.py: |
      def model(dbt, session):
          return dbt.source("raw", "$").aggregate("sum(amount) as total")
materialized_view:
  adapters: [postgres]
  model: {config: {materialized: materialized_view, indexes: [{columns: [note]}]}}
indexes:
  model: {config: {materialized: table, indexes: [{columns: [note, made_at]}]}}
other_warehouses_options:
  model: {config: {materialized: table, cluster_by: [note], dist: id, sort: made_at}}
external_file:
  adapters: [duckdb]
  model: {config: {materialized: external, location: $, options: {partition_by: note, overwrite: true}}}
persisted_docs:
  model:
    config: {materialized: table, persist_docs: {columns: true}}
    columns: [{name: note, description: Free text.}]

append:
  model: {config: {materialized: incremental, incremental_strategy: append}}
  reader: true
default_strategy:
  model: {config: {materialized: incremental, unique_key: id}}
always_refreshed:
  adapters: [duckdb]
  model: {config: {materialized: incremental, full_refresh: true, unique_key: id}}
schema_change_fails:
  model: {config: {materialized: incremental, on_schema_change: fail}}
schema_change_appends:
  model: {config: {materialized: incremental, on_schema_change: append_new_columns, unique_key: id}}
  reader: true
schema_change_syncs:
  model: {config: {materialized: incremental, on_schema_change: sync_all_columns}}
  reader: true
compound_key:
  model:
    config: {materialized: incremental, on_schema_change: sync_all_columns, incremental_strategy: delete+insert, unique_key: [id, note]}
key_of_an_append:
  adapters: [duckdb]
  model:
    config: {materialized: incremental, on_schema_change: sync_all_columns, incremental_strategy: append, unique_key: id}
merge:
  model: {config: {materialized: incremental, incremental_strategy: merge, unique_key: id}}
  reader: true
merge_update_columns:
  model:
    config: {materialized: incremental, on_schema_change: sync_all_columns, incremental_strategy: merge, unique_key: id, merge_update_columns: [amount]}
merge_exclude_columns:
  model:
    config: {materialized: incremental, on_schema_change: sync_all_columns, incremental_strategy: merge, unique_key: id, merge_exclude_columns: [note]}
predicates:
  model:
    config:
      materialized: incremental
      on_schema_change: sync_all_columns
      incremental_strategy: merge
      unique_key: id
      incremental_predicates: ["DBT_INTERNAL_DEST.made_at > timestamp '2020-01-01'"]
predicates_on_kept_columns:
  model:
    config:
      materialized: incremental
      on_schema_change: append_new_columns
      incremental_strategy: merge
      unique_key: id
      incremental_predicates: [DBT_INTERNAL_DEST.amount > 0, DBT_INTERNAL_SOURCE.note is not null]
merge_conditions:
  adapters: [duckdb]
  model:
    config:
      materialized: incremental
      on_schema_change: sync_all_columns
      incremental_strategy: merge
      merge_on_using_columns: [id]
      merge_update_condition: DBT_INTERNAL_SOURCE.made_at > DBT_INTERNAL_DEST.made_at
      merge_update_set_expressions: {amount: DBT_INTERNAL_DEST.amount + 1}
merge_clauses:
  adapters: [duckdb]
  model:
    config:
      materialized: incremental
      on_schema_change: sync_all_columns
      incremental_strategy: merge
      unique_key: id
      merge_clauses:
        when_matched: [{action: update, mode: by_name, condition: DBT_INTERNAL_SOURCE.amount > 0}]
incremental_indexes:
  model: {config: {materialized: incremental, on_schema_change: sync_all_columns, indexes: [{columns: [note]}]}}
incremental_branch:
  model:
    sql: |
      select id, amount from SOURCE
      {% if is_incremental() %} where made_at > timestamp '2020-01-01' and id > (select max(id) from {{ this }}) {% endif %}
    config: {materialized: incremental, on_schema_change: sync_all_columns}
custom_strategy:
  adapters: [duckdb]
  model: {config: {materialized: incremental, on_schema_change: sync_all_columns, incremental_strategy: positive}}
  files:
    macros/$.sql: |
      {% macro get_incremental_positive_sql(given) %}
        insert into {{ given.target_relation }} by name select * from {{ given.temp_relation }} where amount > 0
      {% endmacro %}
custom_materialization:
  adapters: [duckdb]
  model: {config: {materialized: ordered, meta: {by: note}}}
  files:
    macros/$.sql: |
      {% materialization ordered, default %}
        {% call statement('main') %}
          create or replace table {{ this }} as select * from ({{ sql }}) order by {{ config.get('meta').by }}
        {% endcall %}
        {% do adapter.commit() %}
        {{ return({'relations': [this.incorporate(type='table')]}) }}
      {% endmaterialization %}
microbatch:
  adapters: [duckdb]
  model:
    config: {materialized: incremental, on_schema_change: sync_all_columns, incremental_strategy: microbatch, event_time: made_at, begin: "2024-01-01", batch_size: day}
microbatch_by_key:
  adapters: [postgres]
  model:
    config: {materialized: incremental, on_schema_change: sync_all_columns, incremental_strategy: microbatch, unique_key: id, event_time: made_at, begin: "2024-01-01", batch_size: day}
microbatch_input:
  adapters: [duckdb]
  source: {config: {event_time: made_at}}
  model:
    sql: select id, timestamp '2024-01-01' as day from SOURCE
    config: {materialized: incremental, incremental_strategy: microbatch, event_time: day, begin: "2024-01-01", batch_size: day}

snapshot_by_time:
  snapshot: {config: {strategy: timestamp, unique_key: id, updated_at: made_at}}
  reader: true
snapshot_by_columns:
  snapshot: {config: {strategy: check, unique_key: [id, made_at], check_cols: [note]}}
  reader: true
snapshot_of_all:
  snapshot: {config: {strategy: check, unique_key: "id || '-' || note", check_cols: all}}
snapshot_of_deletes:
  snapshot: {config: {strategy: timestamp, unique_key: id, updated_at: made_at, hard_deletes: new_record}}
seed:
  seed: {config: {column_types: {note: text}}}
  reader: true

contract:
  model:
    config: {materialized: table, contract: {enforced: true}}
    constraints: [{type: check, expression: amount > 0}]
    columns: &typed
      - {name: id, data_type: integer, constraints: [{type: not_null}]}
      - {name: made_at, data_type: timestamp}
      - {name: amount, data_type: int}
      - {name: note, data_type: text}
contract_on_a_view:
  model:
    sql: select id, cast(amount as bigint) as amount from SOURCE
    config: {materialized: view, contract: {enforced: true}}
    columns: [{name: id, data_type: integer}, {name: amount, data_type: bigint}]
contract_not_enforced:
  adapters: [duckdb]
  model: {config: {materialized: table}, columns: *typed, constraints: [{type: primary_key, columns: [id]}]}
foreign_key:
  adapters: [postgres]
  model: {config: {materialized: table, indexes: [{columns: [id], unique: true}]}}
  files:
    models/$_child.sql: select 1 as parent_id
  yaml:
    models:
      - name: $_child
        config: {materialized: table, contract: {enforced: true}}
        columns:
          - {name: parent_id, data_type: integer, constraints: [{type: foreign_key, to: "ref('$')", to_columns: [id]}]}
versions:
  adapters: [duckdb]
  files:
    models/$_v1.sql: select id, amount from SOURCE
    models/$_v2.sql: select id, note from SOURCE
    models/$_pinned.sql: select amount from {{ ref('$', v=1) }}
    models/$_latest.sql: select note from {{ ref('$') }}
  yaml:
    models:
      - name: $
        latest_version: 2
        config: {materialized: table, contract: {enforced: true}}
        columns: [{name: id, data_type: integer}, {name: amount, data_type: integer}, {name: note, data_type: text}]
        versions:
          - {v: 1, columns: [{include: all, exclude: [note]}]}
          - {v: 2, columns: [{include: all, exclude: [amount]}]}

data_tests:
  model:
    columns:
      - {name: id, data_tests: [unique]}
      - {name: note, data_tests: [{accepted_values: {arguments: {values: ["1", "2", "3"]}}}]}
      - {name: made_at, data_tests: [{not_null: {config: {severity: warn}}}]}
test_options:
  adapters: [duckdb]
  source:
    columns:
      - {name: id, data_tests: [{not_null: {config: {where: amount > 0, store_failures: true}}}]}
  files:
    tests/$_sum.sql: "{{ config(fail_calc='count(note)') }} select * from SOURCE where false"
relationships:
  model:
    sql: select id as parent_id from SOURCE
    columns:
      - name: parent_id
        data_tests: [{relationships: {arguments: {to: "source('raw', '$')", field: amount}}}]
test_of_a_kept_column:
  adapters: [duckdb]
  model:
    config: {materialized: incremental, on_schema_change: append_new_columns}
    columns: [{name: note, data_tests: [not_null]}]
unit_test:
  model: {config: {materialized: table}}
  yaml:
    unit_tests:
      - name: $_passes_rows_on
        model: $
        given: [{input: "source('raw', '$')", rows: [{id: 1}, {id: 2, note: seven}]}]
        expect: {rows: [{id: 1, amount: null}, {id: 2, amount: null}]}
unit_test_in_csv:
  adapters: [duckdb]
  model: {config: {materialized: table}}
  files:
    models/$_count.sql: select count(*) as n from {{ ref('$') }}
    tests/fixtures/$_rows.csv: "id,note\n1,a\n"
  yaml:
    unit_tests:
      - name: $_counts
        model: $_count
        given: [{input: "ref('$')", format: csv, fixture: $_rows}]
        expect: {format: csv, rows: "n\n1\n"}
unit_test_in_sql:
  adapters: [duckdb]
  model: {sql: "select id, amount from SOURCE"}
  yaml:
    unit_tests:
      - name: $_selects
        model: $
        given: [{input: "source('raw', '$')", format: sql, rows: "select 1 as id, 2 as amount"}]
        expect: {format: sql, rows: "select 1 as id, 2 as amount"}

freshness:
  source:
    config:
      loaded_at_field: made_at
      freshness: {error_after: {count: 99999, period: day}, filter: amount > 0}
freshness_by_query:
  adapters: [duckdb]
  source:
    config:
      loaded_at_query: select max(made_at) from {{ this }} where note is not null
      freshness: {error_after: {count: 99999, period: day}}
hooks:
  model:
    config:
      materialized: table
      pre_hook: select max(amount) from SOURCE
      post_hook: ["delete from {{ this }} where note is null", "{{ drop_early_rows() }}"]
  files:
    macros/$.sql: "{% macro drop_early_rows() %} delete from {{ this }} where made_at < timestamp '2000-01-01' {% endmacro %}"
last_hook:
  adapters: [duckdb]
  on-run-end: select max(note) from SOURCE
function:
  adapters: [postgres]
  files:
    functions/$.sql: select cast(max(amount) + more as integer) from SOURCE
  yaml:
    functions: [{name: $, arguments: [{name: more, data_type: integer}], returns: {data_type: integer}}]
exposure:
  adapters: [duckdb]
  model: {sql: select id from SOURCE}
  yaml:
    exposures: [{name: $_board, type: dashboard, owner: {name: Finance}, depends_on: ["ref('$')"]}]

semantics:
  adapters: [duckdb]
  model:
    sql: select id, made_at, amount, note, id as buyer_id, amount as tip from SOURCE
  files:
    models/$_buyers.sql: select 1 as buyer_id, 'north' as region, timestamp '2024-01-01' as joined_at, 5 as credit, 0 as spare
    models/$_days.sql: select date '2024-01-01' as date_day
  yaml:
    models:
      - name: $_days
        time_spine: {standard_granularity_column: date_day}
        columns: [{name: date_day, granularity: day}]
      - name: $_buyers
        semantic_model: {enabled: true}
        agg_time_dimension: joined_at
        columns:
          - {name: buyer_id, entity: {name: buyer, type: primary}}
          - {name: region, dimension: {type: categorical}}
          - {name: joined_at, granularity: day, dimension: {type: time}}
        metrics: [{name: $_credit, label: Credit, type: simple, agg: sum, expr: credit}]
    semantic_models:
      - name: $_sales
        model: ref('$')
        defaults: {agg_time_dimension: sold_at}
        entities: [{name: sale, type: primary, expr: id}, {name: buyer, type: foreign, expr: buyer_id}]
        dimensions:
          - {name: sold_at, type: time, expr: made_at, type_params: {time_granularity: day}}
          - {name: note, type: categorical}
        measures: [{name: takings, agg: sum, expr: amount}, {name: tip, agg: max}]
    metrics:
      - {name: takings, label: Takings, type: simple, type_params: {measure: takings}}
      - {name: tip, label: Tip, type: simple, type_params: {measure: tip}}
      - name: $_northern
        label: Northern
        type: simple
        type_params: {measure: takings}
        filter: "{{ Dimension('buyer__region') }} = 'north'"
      - {name: $_share, label: Share, type: ratio, type_params: {numerator: tip, denominator: takings}}
      - {name: $_running, label: Running, type: cumulative, type_params: {measure: takings}}
      - name: $_noted
        label: Noted
        type: derived
        type_params:
          expr: tip * 2
          metrics: [{name: tip, filter: "{{ Dimension('sale__note') }} is not null"}]
    saved_queries:
      - name: $_by_note
        query_params: {metrics: [takings], group_by: ["Dimension('sale__note')"]}
