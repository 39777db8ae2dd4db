//! Everything in a database as one tar file, which does not depend on the version of PostgreSQL.
//!
//! It holds a manifest, then each source under its digest, then each table as JSON. Caches are left out.

use std::collections::BTreeMap;
use std::io::{Read, Write};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use sqlx::postgres::PgConnectOptions;
use sqlx::{AssertSqlSafe, Connection, PgConnection};

use super::{Digest, OpenError, connect, migrate_to, storage_version, subjects};

const MANIFEST: &str = "manifest.json";
/// Each after those that it refers to.
const TABLES: [&str; 10] = [
    "subjects",
    "versions",
    "purged_labels",
    "waivers",
    "tokens",
    "audit",
    "usages",
    "unannounced",
    "events",
    "webhooks",
];

#[derive(Serialize, Deserialize)]
pub struct Manifest {
    storage_version: i64,
    /// How many distinct schemas and sets of annotations there are.
    pub sources: usize,
    /// The BLAKE3 hash of each table's JSON.
    tables: BTreeMap<String, String>,
}

/// Reads one snapshot, so servers may go on writing. It changes nothing: an older database gives an older archive.
pub async fn export(options: &PgConnectOptions, out: impl Write) -> Result<Manifest> {
    let mut connection = connect(options).await.context("cannot open the database")?;
    let mut snapshot = connection.begin_with("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY").await?;
    let storage_version = stored_version(&mut snapshot).await?;
    let mut tables = Vec::new();
    for table in existing_tables(&mut snapshot).await? {
        let rows = AssertSqlSafe(format!("SELECT coalesce(json_agg(t), '[]')::text FROM {table} t"));
        tables.push((table, sqlx::query_scalar::<_, String>(rows).fetch_one(&mut *snapshot).await?));
    }
    let digests: Vec<Digest> =
        sqlx::query_scalar("SELECT digest FROM sources ORDER BY digest").fetch_all(&mut *snapshot).await?;
    let hashes =
        tables.iter().map(|(table, json)| ((*table).to_owned(), blake3::hash(json.as_bytes()).to_string()));
    let manifest = Manifest { storage_version, sources: digests.len(), tables: hashes.collect() };

    let mut archive = tar::Builder::new(out);
    let mut append = |name: &str, content: &[u8]| {
        let mut header = tar::Header::new_gnu();
        header.set_size(content.len() as u64);
        header.set_mode(0o600);
        archive.append_data(&mut header, name, content)
    };
    append(MANIFEST, &serde_json::to_vec_pretty(&manifest)?)?;
    for digest in digests {
        let (packed, hash) =
            (subjects::source(&digest, &mut *snapshot).await?, blake3::Hash::from_bytes(digest));
        verified_size(&packed, hash).with_context(|| format!("the stored source {hash} is damaged"))?;
        append(&format!("sources/{hash}.zst"), &packed)?;
    }
    tables.iter().try_for_each(|(table, json)| append(&format!("tables/{table}.json"), json.as_bytes()))?;
    archive.into_inner()?.flush()?;
    Ok(manifest)
}

/// Fills an empty database, in one transaction: if anything is amiss, nothing is kept.
pub async fn import(options: &PgConnectOptions, input: impl Read) -> Result<Manifest> {
    let mut archive = tar::Archive::new(input);
    let mut files = archive.entries()?.map(|entry| {
        let (mut entry, mut content) = (entry?, Vec::new());
        entry.read_to_end(&mut content)?;
        anyhow::Ok((entry.path()?.display().to_string(), content))
    });
    let first = files.next().and_then(Result::ok).filter(|(name, _)| name == MANIFEST);
    let manifest: Manifest = serde_json::from_slice(&first.context("it is not an export of schemagate")?.1)?;
    ensure!(manifest.storage_version <= storage_version(), OpenError::Newer(manifest.storage_version));

    // The rows go into the tables as they were then, and later migrations bring them up to date.
    let mut connection = connect(options).await.context("cannot open the database")?;
    migrate_to(manifest.storage_version, &mut connection).await?;
    let mut transaction = connection.begin().await?;
    for table in existing_tables(&mut transaction).await? {
        sqlx::query(AssertSqlSafe(format!("LOCK {table}"))).execute(&mut *transaction).await?;
        let has_rows = sqlx::query_scalar::<_, bool>(AssertSqlSafe(format!("SELECT EXISTS (TABLE {table})")));
        ensure!(
            !has_rows.fetch_one(&mut *transaction).await?,
            "the database is not empty: it has {table}; import into a new one"
        );
    }

    let (mut sources, mut missing) = (0, manifest.tables.clone());
    for file in files {
        let (name, content) = file.context("the file is damaged or cut short")?;
        let named = |start, end| name.strip_prefix(start)?.strip_suffix(end);
        let damaged = || format!("{name} does not match its digest");
        if let Some(hash) = named("sources/", ".zst").and_then(|hex| blake3::Hash::from_hex(hex).ok()) {
            let size = verified_size(&content, hash).with_context(damaged)?;
            let insert = sqlx::query("INSERT INTO sources (digest, size, zstd) VALUES ($1, $2, $3)");
            insert.bind(hash.as_bytes()).bind(size as i64).bind(&content).execute(&mut *transaction).await?;
            sources += 1;
        } else {
            let table = TABLES
                .into_iter()
                .find(|&table| named("tables/", ".json") == Some(table))
                .with_context(|| format!("{name} does not belong in an export"))?;
            ensure!(missing.remove(table) == Some(blake3::hash(&content).to_string()), damaged());
            fill(table, std::str::from_utf8(&content)?, &mut transaction)
                .await
                .with_context(|| format!("in {name}"))?;
        }
    }
    ensure!(sources == manifest.sources && missing.is_empty(), "the file is cut short");
    transaction.commit().await?;
    migrate_to(storage_version(), &mut connection).await?;
    Ok(manifest)
}

/// The number of the last migration that the database has.
async fn stored_version(connection: &mut PgConnection) -> Result<i64> {
    ensure!(
        has_table("_sqlx_migrations", connection).await?,
        "schemagate has never used this database; check --data-dir or DATABASE_URL"
    );
    let last = sqlx::query_scalar("SELECT coalesce(max(version), 0) FROM _sqlx_migrations");
    let version = last.fetch_one(connection).await?;
    ensure!(version <= storage_version(), OpenError::Newer(version));
    Ok(version)
}

/// An older storage version lacks some.
async fn existing_tables(connection: &mut PgConnection) -> Result<Vec<&'static str>> {
    let mut existing = Vec::new();
    for table in TABLES {
        if has_table(table, connection).await? {
            existing.push(table);
        }
    }
    Ok(existing)
}

async fn has_table(table: &str, connection: &mut PgConnection) -> Result<bool> {
    Ok(sqlx::query_scalar("SELECT to_regclass($1) IS NOT NULL").bind(table).fetch_one(connection).await?)
}

async fn fill(table: &'static str, rows: &str, transaction: &mut PgConnection) -> Result<()> {
    // The names come from the catalogue, so none from the file reaches a statement. Newer columns get their defaults.
    let columns: Option<String> = sqlx::query_scalar(
        "SELECT string_agg(quote_ident(attname), ', ') FROM pg_attribute
         WHERE attrelid = $1::regclass AND attnum > 0 AND attname::text IN (SELECT json_object_keys($2::json -> 0))",
    )
    .bind(table)
    .bind(rows)
    .fetch_one(&mut *transaction)
    .await?;
    let Some(columns) = columns else { return Ok(()) };
    let insert = format!(
        "INSERT INTO {table} ({columns}) OVERRIDING SYSTEM VALUE SELECT {columns} FROM json_populate_recordset(NULL::{table}, $1::json)"
    );
    sqlx::query(AssertSqlSafe(insert)).bind(rows).execute(&mut *transaction).await?;
    if columns.split(", ").any(|column| column == "id") {
        let resume = format!("SELECT setval(pg_get_serial_sequence('{table}', 'id'), max(id)) FROM {table}");
        sqlx::query(AssertSqlSafe(resume)).execute(transaction).await?;
    }
    Ok(())
}

fn verified_size(packed: &[u8], digest: blake3::Hash) -> Result<u64> {
    let mut hasher = blake3::Hasher::new();
    let size = std::io::copy(&mut zstd::Decoder::with_buffer(packed)?, &mut hasher)?;
    ensure!(hasher.finalize() == digest, "its content has another hash");
    Ok(size)
}
