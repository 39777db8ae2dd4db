//! Arguments and blocks go along the sure moves. The parents that they need are made as blocks, for `reshape`.

use super::{Attempt, Obstacle, Operation, Step};
use crate::apply::Move;
use crate::formats::terraform::migration::script::{Body, Expression, Member, Value};
use crate::model::{Path, Segment};

const TAKEN: Obstacle = "its target is set as well";
const NO_WAY_OUT: Obstacle = "it would have to leave a block that is repeated or generated";
const NO_WAY_IN: Obstacle = "its target is in a block that is repeated or generated, or in an expression";
const NEEDS_KEY: Obstacle = "it moves into or out of a map, which takes a key";

impl Attempt<'_> {
    pub(super) fn move_arguments(&mut self, body: &mut Body) {
        let step = |one: &Move| Step {
            operation: Operation::Move,
            from: one.from.clone(),
            to: Some(one.to.clone()),
        };
        let all = &self.route.moves;
        let held: Vec<&Move> = all.iter().filter(|one| self.withdrawn.contains(&step(one))).collect();
        let moves: Vec<&Move> =
            all.iter().filter(|one| !held.iter().any(|outer| one.from.lies_within(&outer.from))).collect();
        let turns = Move::in_turn(&Vec::from_iter(moves.iter().copied().cloned()));
        for (one, turn) in moves.into_iter().zip(turns) {
            let shared = turn.from.shared_parents(&turn.to);
            let ((above, up), (_, down)) = (turn.from.split_after(shared), turn.to.split_after(shared));
            let mut outermost_written = None;
            for anchor in body.below(above) {
                match self.carry(anchor, above, &up.into(), &down.into()) {
                    Ok(Some(depth)) => {
                        outermost_written = Some(outermost_written.unwrap_or(depth).min(depth))
                    }
                    Ok(None) => {}
                    Err(obstacle) => _ = self.obstacles.entry(one.from.fields_only()).or_insert(obstacle),
                }
            }
            if let Some(depth) = outermost_written {
                self.moved.push(one);
                self.made.push((step(one), turn.to.split_after(shared + depth).0.into()));
            }
        }
    }

    /// Says how many names of `down` lead to the outermost member that it wrote, if there was anything to carry.
    fn carry(
        &self,
        anchor: &mut Body,
        above: &[Segment],
        up: &Path,
        down: &Path,
    ) -> Result<Option<usize>, Obstacle> {
        let (from, to) = (up.names(), down.names());
        let (Some((old, old_parents)), Some((new, new_parents))) = (from.split_last(), to.split_last())
        else {
            return Ok(None);
        };
        if up == down
            || !anchor.below(up.split_after(old_parents.len()).0).iter().any(|source| source.has(old))
        {
            return Ok(None);
        }
        if up.contains(&Segment::Values) || down.contains(&Segment::Values) {
            return Err(NEEDS_KEY);
        }
        if old_parents.is_empty() && new_parents.is_empty() {
            if anchor.has(new) {
                return Err(TAKEN);
            }
            anchor.named_mut(old).for_each(|member| rename(member, new));
            return Ok(Some(1));
        }

        // It is done on a copy, so that a move which is blocked half way changes nothing.
        let mut result = anchor.clone();
        let source = only_body(&mut result, old_parents).ok_or(NO_WAY_OUT)?;
        let mut members = source.lift(old);
        members.iter_mut().for_each(|member| rename(member, new));
        let wrap = |inner, name: &&str| vec![Member::new(name, Value::Block(Body::of(inner)))];
        if old_parents.is_empty() && (to[0] == *old || !source.has(to[0])) {
            anchor.replace(old, new_parents.iter().rfold(members, wrap));
            return Ok(Some(1));
        }
        source.replace(old, Vec::new());
        self.drop_shells(&mut result, above, old_parents);

        let (mut target, mut existing) = (&mut result, 0);
        while target.has(to[existing]) {
            if existing == new_parents.len() {
                return Err(TAKEN);
            }
            target = only_body(target, &to[existing..=existing]).ok_or(NO_WAY_IN)?;
            existing += 1;
        }
        target.append(new_parents[existing..].iter().rfold(members, wrap));
        *anchor = result;
        Ok(Some(existing + 1))
    }

    /// Removes the parents that a move has emptied, unless the new version has them still.
    fn drop_shells(&self, anchor: &mut Body, above: &[Segment], parents: &[&str]) {
        for depth in (0..parents.len()).rev() {
            let path = Path::from(above).join(&Path::of_names(parents[..=depth].iter().copied()));
            let is_kept = self.route.is(&path).is_some_and(|is| is.node.innermost().1.is_object());
            let is_empty =
                only_body(anchor, &parents[..=depth]).is_some_and(|shell| shell.members.is_empty());
            if is_empty
                && !is_kept
                && let Some(holder) = only_body(anchor, &parents[..depth])
            {
                holder.remove(parents[depth]);
            }
        }
    }
}

/// The one block or object, written out, that the names lead to.
fn only_body<'b>(body: &'b mut Body, names: &[&str]) -> Option<&'b mut Body> {
    names.iter().try_fold(body, |body, name| {
        let mut members = body.members.iter_mut().filter(|member| member.name == *name);
        let first = members.next()?;
        if members.next().is_none() { first.value.only_body() } else { None }
    })
}

fn rename(member: &mut Member, new: &str) {
    // Its expressions know the item of a `dynamic` block by the old name.
    if let Value::Dynamic(body) = &mut member.value
        && member.name != new
        && !body.has("iterator")
    {
        body.insert(0, vec![Member::new("iterator", Expression::bare(member.name.as_str()).into())]);
    }
    member.name = new.into();
}
