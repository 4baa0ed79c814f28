//! SQL servers as others set them up: each works, or is refused at the start with its cure.

use ranknode_testbed::{Engine, Node, Redis, Sql};
use serde_json::json;

use crate::recording::Recording;
use crate::{job, node_with, start, with_id};

#[track_caller]
fn assert_refused_cleanly(redis: &Redis, sql: &Sql, cure: &str) {
    start(&["--redis", &redis.url(), "--ledger", &sql.url]).failed_with(cure);
    assert_eq!(redis.run::<i64>("DBSIZE"), 0);
}

#[track_caller]
fn assert_drains(redis: &Redis, sql: &Sql) {
    let node = node_with(redis, sql, &[]);
    node.wire().exchange(&with_id("SetStock", json!(["剑", 1])));
    node.wait_until_drained();
    assert_eq!(sql.rows("SELECT good_id FROM goods"), ["剑"]);
}

#[test]
fn a_mariadb_user_who_cannot_make_every_table_makes_none() {
    let (redis, sql) = (Redis::start(), Sql::start(Engine::Mysql));
    sql.rows("CREATE USER shop@'127.0.0.1' IDENTIFIED BY 'secret'");
    let grant = |rights| sql.rows(&format!("GRANT {rights} ON ledger.* TO shop@'127.0.0.1'"));
    let limited = sql.through(sql.url.replace("game:", "shop:"));
    grant("SELECT, INSERT, UPDATE, DELETE, CREATE");
    assert_refused_cleanly(
        &redis,
        &limited,
        "its user lacks ALTER, INDEX, CREATE VIEW: grant that",
    );
    assert_eq!(
        sql.rows("SELECT COUNT(*) FROM information_schema.tables WHERE table_schema = 'ledger'"),
        ["0"]
    );
    grant("ALTER, INDEX, CREATE VIEW");
    assert_drains(&redis, &limited);
}

#[test]
fn a_mariadb_migration_that_a_crash_cut_short_is_run_again() {
    let (redis, sql) = (Redis::start(), Sql::start(Engine::Mysql));
    drop(node_with(&redis, &sql, &[]));
    sql.rows("DROP TABLE requests");
    sql.rows("DELETE FROM _sqlx_migrations WHERE version > 2");
    sql.rows("UPDATE _sqlx_migrations SET success = FALSE WHERE version = 2");
    assert_drains(&redis, &sql);
}

#[test]
fn nodes_that_start_together_make_the_tables_once() {
    for engine in [Engine::Mysql, Engine::Postgres] {
        let (redis, sql) = (Redis::start(), Sql::start(engine));
        drop(Node::start(&["--redis", &redis.url()]));
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| drop(node_with(&redis, &sql, &[])));
            }
        });
        assert_drains(&redis, &sql);
    }
}

const GRANT_ROWS: &str =
    "GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO shop";

/// The same database, for a new user who may not make tables.
fn as_limited_postgres_user(sql: &Sql) -> Sql {
    sql.rows("CREATE USER shop PASSWORD 'secret'");
    sql.rows("REVOKE CREATE ON SCHEMA public FROM PUBLIC");
    sql.through(sql.url.replace("game:", "shop:"))
}

#[test]
fn a_postgres_user_who_can_only_change_rows_works_once_the_owner_has_made_the_tables() {
    let (redis, sql) = (Redis::start(), Sql::start(Engine::Postgres));
    let limited = as_limited_postgres_user(&sql);
    assert_refused_cleanly(&redis, &limited, "its user lacks CREATE on its schema");

    drop(node_with(&redis, &sql, &[]));
    start(&["--redis", &redis.url(), "--ledger", &limited.url])
        .failed_with("grant its user SELECT");
    sql.rows(GRANT_ROWS);
    assert_drains(&redis, &limited);
}

#[test]
fn an_upgrade_whose_user_cannot_make_the_tables_shuts_no_node_out() {
    let recording = Recording("format-1");
    let (redis, sql) = (recording.redis(), recording.ledger(Engine::Postgres));
    let limited = as_limited_postgres_user(&sql);
    sql.rows(GRANT_ROWS);
    job("upgrade", &redis, &limited).failed_with("with the --ledger of a user who has it");
    assert_eq!(redis.run::<i64>("HGET ranknode:store format"), 1);
    job("upgrade", &redis, &sql).succeeded();
    sql.rows(GRANT_ROWS);
    recording.assert_answers_the_reads(&["--redis", &redis.url(), "--ledger", &limited.url]);
}

#[test]
fn a_postgres_database_that_cannot_store_every_id_is_refused() {
    let (redis, sql) = (Redis::start(), Sql::start(Engine::Postgres));
    sql.rows("CREATE DATABASE western ENCODING 'LATIN1' TEMPLATE template0");
    let western = sql.through(format!("{}western", sql.url.trim_end_matches("postgres")));
    assert_refused_cleanly(&redis, &western, "ENCODING 'UTF8'");
}

#[test]
fn pgbouncer_is_refused_with_the_setting_that_makes_it_work() {
    let (redis, sql) = (Redis::start(), Sql::start(Engine::Postgres));
    let setting = "ignore_startup_parameters = extra_float_digits";
    let (_as_installed, url) = sql.pgbouncer("");
    assert_refused_cleanly(&redis, &sql.through(url), setting);
    let (_as_advised, url) = sql.pgbouncer(setting);
    assert_drains(&redis, &sql.through(url));
}

#[test]
fn a_wrong_login_is_fatal_though_a_ledger_that_is_away_is_not() {
    for engine in [Engine::Mysql, Engine::Postgres] {
        let (redis, sql) = (Redis::start(), Sql::start(engine));
        drop(node_with(&redis, &sql, &[]));
        start(&["--redis", &redis.url(), "--ledger", &sql.url.replace("secret", "wrong")])
            .failed_with("check the user, the password and the database");
    }
}
