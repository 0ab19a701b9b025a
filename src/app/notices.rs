//! Errors and warnings that stay on screen until they are dismissed.

/// The notices, oldest first.
#[derive(Default)]
pub struct Notices {
    entries: Vec<Notice>,
}

struct Notice {
    text: String,
    /// It describes the open files as they were, so a reload makes it obsolete.
    is_about_input: bool,
}

impl Notices {
    /// The texts, oldest first.
    pub fn list_texts(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.entries.iter().map(|notice| notice.text.as_str())
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub(super) fn add(&mut self, text: String) {
        self.insert(Notice { text, is_about_input: false });
    }

    pub(super) fn add_about_input(&mut self, text: String) {
        self.insert(Notice { text, is_about_input: true });
    }

    fn insert(&mut self, notice: Notice) {
        if !self.list_texts().any(|text| text == notice.text) {
            self.entries.push(notice);
        }
    }

    /// Returns the value of `result`, or adds its error as a notice.
    pub(super) fn report<T>(&mut self, result: anyhow::Result<T>) -> Option<T> {
        result.map_err(|error| self.add(format!("{error:#}"))).ok()
    }

    /// Like [`report`](Self::report), for an error about the open files.
    pub(super) fn report_about_input<T>(&mut self, result: anyhow::Result<T>) -> Option<T> {
        result.map_err(|error| self.add_about_input(format!("{error:#}"))).ok()
    }

    pub(super) fn remove_latest(&mut self) {
        self.entries.pop();
    }

    pub(super) fn remove_those_about_input(&mut self) {
        self.entries.retain(|notice| !notice.is_about_input);
    }

    pub(super) fn clear(&mut self) {
        self.entries.clear();
    }
}
