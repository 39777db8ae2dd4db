//! What is stored stays readable: across databases and across builds.

use std::fs;
use std::path::Path;

use nix::sys::signal::Signal;
use reqwest::Method;
use serde_json::Value;
use sqlx::migrate::Migrator;
use sqlx::{AssertSqlSafe, Connection, Executor, PgConnection};

use crate::support::{
    Ran, Reply, Server, column, connect, database_url, dump, project, provide_postgres, run, schemagate,
    scratch, serve_in,
};

/// The admin token of the databases in `tests/fixtures`.
const TOKEN: &str = "the-token-of-the-test-fixtures";

/// Everything that a database in `tests/fixtures` holds, as its users see it. The first ones are older than consumers.
async fn assert_whole(mut server: Server, has_consumers: bool) {
    server.get("/v1/subjects").await.expect(401);
    server.token = Some(TOKEN.to_owned());
    let get = async |path: &str| server.get(&format!("/v1/subjects/acme/farm{path}")).await.expect(200);
    let versions = get("/versions").await["versions"].take();
    assert_eq!(
        (column(&versions, "version"), &versions[1]["yanked"]),
        (vec!["1.0.0", "1.1.0"], &Value::Bool(true))
    );
    assert_eq!(
        get("/versions/1.0.0/source").await["provider_schemas"]["acme/farm"]["resource_schemas"]["farm_barn"]
            ["version"],
        3
    );
    assert_eq!(
        get("/versions/1.0.0/annotations").await["sources"][0]["annotations"]["resources"]["farm_barn"]["immutable"]
            [0],
        "hay"
    );
    assert_eq!(get("/policy").await["policy"]["severities"]["deprecated"], "info");
    assert_eq!(get("/waivers").await["waivers"][0]["waiver"]["expires"], "2030-01-31");
    assert_eq!(get("/timeline").await["releases"][1]["change"]["verdict"], "breaking");
    let writes = column(&server.get("/v1/audit").await.expect(200)["entries"], "action").len();
    assert_eq!(writes, if has_consumers { 11 } else { 9 });
    if has_consumers {
        let usage = server.get("/v1/usage?consumer=home/porch").await.expect(200);
        assert_eq!(usage["dependencies"][0]["footprint"]["entities"][0]["sets"][1], "hay");
        assert_eq!(server.get("/v1/events").await.expect(200)["events"][0]["data"]["subject"], "acme/twin");
    }
    server.publish("acme/farm@0.9", dump(&[])).await.expect_problem(
        409,
        "version-purged",
        "cannot be used again",
    );
    server.publish("acme/farm@2.0.0", dump(&[])).await.expect(201);
}

fn transfer(verb: &str, file: &Path, url: &str) -> Ran {
    run(schemagate().arg(verb).arg(file).env("DATABASE_URL", url))
}

async fn empty_database(dir: &Path, name: &str) -> String {
    connect(dir).await.execute(AssertSqlSafe(format!("CREATE DATABASE {name}"))).await.unwrap();
    format!("{}&dbname={name}", database_url(dir))
}

fn serve(url: &str) -> Server {
    Server::spawn(schemagate().args(["serve", "--listen", "127.0.0.1:0"]).env("DATABASE_URL", url))
}

/// A fixture is never changed or removed. A new storage version adds one.
#[tokio::test]
async fn every_committed_database_opens() {
    let dir = scratch();
    let _owner = Server::spawn(&mut serve_in(dir.path()));
    let entries = fs::read_dir(project("tests/fixtures")).unwrap().map(|entry| entry.unwrap().path());
    let fixtures: Vec<_> = entries.filter(|path| path.is_file()).collect();
    assert!(fixtures.len() >= 2);
    for (index, fixture) in fixtures.iter().enumerate() {
        let url = empty_database(dir.path(), &format!("fixture{index}")).await;
        if fixture.extension().unwrap() == "sql" {
            sqlx::raw_sql(AssertSqlSafe(fs::read_to_string(fixture).unwrap()))
                .execute(&mut PgConnection::connect(&url).await.unwrap())
                .await
                .unwrap();
        } else {
            assert_eq!(transfer("import", fixture, &url).code, 0);
        }
        assert_whole(serve(&url), fixture.file_stem().unwrap() != "storage-5").await;
    }
}

#[tokio::test]
async fn an_export_moves_everything_and_a_damaged_one_nothing() {
    provide_postgres();
    let (private, outside) = (scratch(), scratch());
    let archive = private.path().join("all.tar");
    let in_private = |verb: &str, file: &Path| {
        run(schemagate().arg(verb).arg(file).arg("--data-dir").arg(private.path().join("data")))
    };
    assert_eq!(in_private("import", &project("tests/fixtures/storage-5.tar")).code, 0);
    assert_eq!(in_private("export", &archive).code, 0);
    in_private("export", &archive).assert_could_not_check("exists");
    in_private("import", &archive).assert_could_not_check("the database is not empty");

    let server = Server::spawn(&mut serve_in(outside.path()));
    let (url, whole) = (database_url(outside.path()), fs::read(&archive).unwrap());
    let at = |marker: &[u8]| whole.windows(marker.len()).position(|window| window == marker).unwrap();
    let flipped = |offset: usize| [&whole[..offset], &[!whole[offset]], &whole[offset + 1..]].concat();
    for (damaged, cause) in [
        (flipped(at(&[0x28, 0xb5, 0x2f, 0xfd]) + 30), "does not match its digest"),
        (flipped(at(b"semver")), "does not match its digest"),
        (whole[..at(b"tables/audit.json")].to_vec(), "cut short"),
        (b"SQL".to_vec(), "not an export"),
    ] {
        fs::write(outside.path().join("damaged"), damaged).unwrap();
        transfer("import", &outside.path().join("damaged"), &url).assert_could_not_check(cause);
    }
    assert_eq!(transfer("import", &archive, &url).code, 0);
    assert_whole(server, false).await;
}

#[tokio::test]
async fn a_database_of_a_newer_build_is_refused() {
    let dir = scratch();
    let mut server = Server::spawn(&mut serve_in(dir.path()));
    connect(dir.path())
        .await
        .execute("INSERT INTO _sqlx_migrations VALUES (9999, 'future', now(), true, '', 0)")
        .await
        .unwrap();
    server.signal(Signal::SIGTERM);
    run(&mut serve_in(dir.path()))
        .assert_could_not_check("last used by a newer schemagate (storage version 9999");
}

#[tokio::test]
async fn a_purge_leaves_nothing_of_a_version_but_its_label() {
    let dir = scratch();
    let server = Server::spawn(&mut serve_in(dir.path()));
    for (reference, attribute) in [("acme/farm@1", "a"), ("acme/farm@2", "mistake"), ("acme/twin@1", "a")] {
        server.publish(reference, dump(&[attribute])).await.expect(201);
    }
    server.get("/v1/subjects/acme/farm/timeline").await.expect(200);
    server.cli(&["purge", "acme/farm@latest"]).assert_could_not_check("`latest` names");
    assert_eq!(
        [server.cli(&["purge", "acme/farm@2"]).code, server.cli(&["purge", "acme/farm@1"]).code],
        [0, 0]
    );

    let counts =
        sqlx::query_as("SELECT (SELECT count(*) FROM sources), (SELECT count(*) FROM step_findings)");
    assert_eq!(counts.fetch_one(&mut connect(dir.path()).await).await.ok(), Some((1i64, 0i64)));
    assert_eq!(server.get("/v1/subjects/acme/twin/versions/1/source").await.text(), dump(&["a"]));
    Reply::to(server.request(Method::GET, "/v1/subjects/acme/farm/versions/2")).await.expect(404);
    server.publish("acme/farm@v2.0", dump(&[])).await.expect_problem(409, "version-purged", "was purged");
}

#[tokio::test]
async fn an_export_only_reads() {
    let dir = scratch();
    let server = Server::spawn(&mut serve_in(dir.path()));
    server.publish("acme/farm@1", dump(&["hay"])).await.expect(201);
    let role = "CREATE ROLE backup LOGIN; GRANT SELECT ON ALL TABLES IN SCHEMA public TO backup;
                REVOKE CREATE ON SCHEMA public FROM PUBLIC; ALTER ROLE backup SET default_transaction_read_only = on";
    connect(dir.path()).await.execute(role).await.unwrap();
    let as_reader = database_url(dir.path()).replace("schemagate@", "backup@");
    let exported = transfer("export", &dir.path().join("read.tar"), &as_reader);
    assert!(exported.stdout.contains("1 verified sources"), "{exported:?}");

    let url = empty_database(dir.path(), "older").await;
    let mut older = PgConnection::connect(&url).await.unwrap();
    let tables = async |connection: &mut PgConnection| -> i64 {
        let count = sqlx::query_scalar("SELECT count(*) FROM pg_tables WHERE schemaname = 'public'");
        count.fetch_one(connection).await.unwrap()
    };
    let archive = dir.path().join("older.tar");
    transfer("export", &archive, &url).assert_could_not_check("schemagate has never used this database");
    assert_eq!(tables(&mut older).await, 0);

    Migrator::new(project("migrations")).await.unwrap().run_to(3, &mut older).await.unwrap();
    older
        .execute("INSERT INTO subjects (name, format, scheme) VALUES ('acme/old', 'crd', 'semver')")
        .await
        .unwrap();
    let before = tables(&mut older).await;
    assert_eq!(transfer("export", &archive, &url).code, 0);
    assert_eq!(tables(&mut older).await, before);
    let newer = empty_database(dir.path(), "newer").await;
    assert_eq!(transfer("import", &archive, &newer).code, 0);
    serve(&newer).get("/v1/subjects/acme/old").await.expect(200);
}
