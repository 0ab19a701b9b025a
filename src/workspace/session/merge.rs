//! Combines the work of two sessions on the same inputs.

use super::format::{Dump, Session};

impl Session {
    /// Whether both have the same probes, links, notes and views, whichever snapshot each shows.
    pub fn has_same_work(&self, other: &Self) -> bool {
        self.probes == other.probes
            && self.links == other.links
            && self.notes == other.notes
            && self.views == other.views
    }

    /// Adds the work of `other` that this session lacks. Both must have absolute paths.
    pub fn merge(&mut self, mut other: Self) {
        let mut input_indices = Vec::new();
        for input in std::mem::take(&mut other.inputs) {
            let known_index = self.inputs.iter().position(|known| known.path == input.path);
            input_indices.push(known_index.unwrap_or(self.inputs.len()));
            if known_index.is_none() {
                self.inputs.push(input);
            }
        }
        for dump in other.iterate_dumps() {
            dump.input = input_indices.get(dump.input).copied().unwrap_or(usize::MAX);
        }

        append_missing(&mut self.probes, other.probes);
        append_missing(&mut self.links, other.links);
        append_missing(&mut self.views, other.views);
        append_missing(&mut self.unresolved, other.unresolved);
        if other.notes.contains(&self.notes) {
            self.notes = other.notes;
        } else if !self.notes.contains(&other.notes) {
            self.notes = format!("{}\n\n{}", self.notes, other.notes);
        }
        self.shown = self.shown.or(other.shown);
        if self.data.is_none() {
            self.data = other.data;
            self.data_at = other.data_at;
        }
    }

    fn iterate_dumps(&mut self) -> impl Iterator<Item = &mut Dump> {
        let probes = self.probes.iter_mut().map(|probe| &mut probe.at);
        let links = self.links.iter_mut().flat_map(|link| [&mut link.before.0, &mut link.after.0]);
        let views = self.views.iter_mut().map(|view| &mut view.at);
        probes.chain(links).chain(views).chain(&mut self.shown).chain(&mut self.data_at)
    }
}

fn append_missing<T: PartialEq>(entries: &mut Vec<T>, mut others: Vec<T>) {
    others.retain(|other| !entries.contains(other));
    entries.append(&mut others);
}

#[cfg(test)]
mod tests {
    use super::super::format::{Input, Probe};
    use super::*;

    fn create_session(paths: &[&str], probe_name: &str, probe_input: usize, notes: &str) -> Session {
        let inputs = paths.iter().map(|path| Input { path: path.to_string(), hash: String::new() }).collect();
        let at = Dump { input: probe_input, dump: 0 };
        let probes = vec![Probe { name: probe_name.into(), color: [0; 3], at, ops: Vec::new() }];
        Session { inputs, probes, notes: notes.into(), ..Session::default() }
    }

    #[test]
    fn references_follow_their_inputs() {
        let mut session = create_session(&["/a", "/b"], "first", 0, "one");
        session.merge(create_session(&["/c", "/b"], "second", 1, "two"));
        session.merge(create_session(&["/c"], "third", 0, "one"));
        let paths: Vec<_> = session.probes.iter().map(|probe| &session.inputs[probe.at.input].path).collect();
        assert_eq!(paths, ["/a", "/b", "/c"]);
        assert_eq!(session.notes, "one\n\ntwo");
    }

    #[test]
    fn shared_work_is_not_duplicated() {
        let mut session = create_session(&["/a"], "probe", 0, "one");
        session.merge(create_session(&["/a"], "probe", 0, "one and more"));
        assert_eq!((session.probes.len(), session.notes.as_str()), (1, "one and more"));
    }
}
