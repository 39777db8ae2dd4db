//! Policies and waivers, and holding a candidate against them.

use std::sync::Arc;

use bytes::Bytes;
use chrono::Utc;
use schemagate_engine::compare;
use schemagate_engine::compare::{Question, Renames};
use schemagate_engine::formats::Hints;
use schemagate_engine::model::Schema;
use schemagate_engine::policy::{self, Direction, Mode, Policy, Promotion};
use schemagate_engine::report::{Report, Waiver};
use schemagate_engine::use_cases::{Catalog, recall_storage_among};
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use super::publish::Upload;
use super::subject::labels_of;
use super::{Error, Label, Registry, Result, Subject, SubjectName};
use crate::access::Scope;
use crate::store::VersionRow;

#[derive(Serialize, Deserialize, ToSchema)]
pub struct PolicyInfo {
    pub policy: Policy,
    /// The subject has no policy of its own, and this is the server's.
    pub is_default: bool,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct StoredWaiver {
    pub id: i64,
    pub waiver: Waiver,
}

impl Registry {
    pub fn policy(&self, subject: &Subject) -> PolicyInfo {
        PolicyInfo {
            is_default: subject.policy().is_none(),
            policy: subject.policy().unwrap_or(&self.settings.default_policy).clone(),
        }
    }

    /// With none, the subject goes back to the server's default.
    pub async fn set_policy(&self, name: &SubjectName, policy: Option<Policy>) -> Result<PolicyInfo> {
        let (mut lock, _) = self.lock_existing(name, Scope::Admin).await?;
        lock.set_policy(policy.as_ref()).await?;
        lock.commit(&self.did("set-policy", json!(policy))).await?;
        Ok(PolicyInfo {
            is_default: policy.is_none(),
            policy: policy.unwrap_or_else(|| self.settings.default_policy.clone()),
        })
    }

    /// Oldest first.
    pub async fn waivers(&self, subject: &Subject) -> Result<Vec<StoredWaiver>> {
        Ok(self
            .store
            .waivers(subject.id())
            .await?
            .into_iter()
            .map(|(id, waiver)| StoredWaiver { id, waiver })
            .collect())
    }

    /// A waiver that is there already is not added again.
    pub async fn add_waiver(&self, name: &SubjectName, waiver: Waiver) -> Result<StoredWaiver> {
        waiver.validate().map_err(Error::InvalidWaiver)?;
        let (mut lock, _) = self.lock_existing(name, Scope::Admin).await?;
        let id = lock.add_waiver(&waiver).await?;
        lock.commit(&self.did("add-waiver", json!({"id": id, "waiver": waiver}))).await?;
        Ok(StoredWaiver { id, waiver })
    }

    pub async fn remove_waiver(&self, name: &SubjectName, id: i64) -> Result<()> {
        let (mut lock, _) = self.lock_existing(name, Scope::Admin).await?;
        if !lock.remove_waiver(id).await? {
            return Err(Error::UnknownWaiver { subject: name.clone(), id });
        }
        Ok(lock.commit(&self.did("remove-waiver", json!({"id": id}))).await?)
    }

    /// Judges a candidate as publishing would, and stores nothing. Without a label it follows the highest version.
    ///
    /// Unless it `must_exist`, a subject that does not is taken for a new one.
    pub async fn check(
        &self,
        name: &SubjectName,
        label: Option<&Label>,
        body: Bytes,
        hints: Hints,
        mode: Option<Mode>,
        must_exist: bool,
    ) -> Result<Report> {
        let subject = match self.subject(name).await {
            Err(Error::UnknownSubject(missing)) if !must_exist => Err(missing),
            found => Ok(found?),
        };
        let Upload { format, schema, .. } = self.read_upload(body, hints).await?;
        let subject = match subject {
            Ok(subject) => subject,
            Err(missing) => {
                return Ok(policy::gate_of_new_subject(name.as_str(), missing.nearest.as_deref()));
            }
        };
        let subject = subject.admitting(Some(format), label, None)?;
        let policy = self.policy(&subject).policy;
        self.gate(&subject, label, &schema, &Policy { mode: mode.unwrap_or(policy.mode), ..policy }).await
    }

    pub(super) async fn gate(
        &self,
        subject: &Subject,
        label: Option<&Label>,
        candidate: &Arc<Schema>,
        policy: &Policy,
    ) -> Result<Report> {
        let to = label.and_then(|label| subject.scheme().parse(label.as_str()));
        let earlier =
            std::iter::successors(subject.baseline_for(to.as_ref()), |version| subject.predecessor(version));
        let baselines: Vec<&VersionRow> =
            earlier.take(if policy.mode.is_transitive() { usize::MAX } else { 1 }).collect();

        let consumers = self.consumers_of(subject, |own| to.as_ref().is_none_or(|to| own < to)).await?;
        let mut ruled = Vec::new();
        for &baseline in &baselines {
            let schema = self.schema(baseline, subject.format()).await?;
            let release = Promotion {
                baseline: &baseline.label,
                baseline_schema: &schema,
                from: subject.parse(baseline),
                to: to.clone(),
            };
            for &direction in policy.mode.directions() {
                let (old, new) = (Arc::clone(&schema), Arc::clone(candidate));
                let comparison = match direction {
                    Direction::Backward => {
                        self.judge_against((subject, baseline), new, Question::default(), Renames::new())
                            .await?
                    }
                    Direction::Forward => {
                        let mut back = self
                            .run(move |budget| compare::whole(&new, &old, &Default::default(), budget))
                            .await?;
                        let earlier = labels_of(subject.before_candidate(to.as_ref()));
                        recall_storage_among(self, subject.name(), &earlier, &mut back).await?;
                        back
                    }
                };
                let mut rulings = policy.rule_on(comparison, &release, direction);
                // Nothing is on record of what they would use of the candidate.
                if direction == Direction::Backward {
                    policy.heed(&consumers, &mut rulings);
                }
                ruled.push(rulings);
            }
        }
        let mut report =
            policy.gate(baselines.iter().map(|baseline| baseline.label.clone()).collect(), ruled);
        let waivers: Vec<Waiver> =
            self.waivers(subject).await?.into_iter().map(|stored| stored.waiver).collect();
        policy::waive(&mut report, &waivers, Utc::now().date_naive());
        self.hide_users(&mut report.findings);
        Ok(report)
    }
}
