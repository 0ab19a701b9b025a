//! The user's CSV or JSON, as rows with a key and some numbers.

use serde_json::Value as Json;

use crate::input::Source;
use crate::ir::clip;

/// How many lines the separator is told from.
const SAMPLED_LINES: usize = 50;
/// Headings that name the key's column, and what they say the key is.
const KEY_HEADINGS: &[(&str, KeyKind)] = &[
    ("line", KeyKind::Line),
    ("ssa", KeyKind::Value),
    ("loc", KeyKind::Name),
    ("location", KeyKind::Name),
    ("symbol", KeyKind::Name),
    ("key", KeyKind::Line),
    ("name", KeyKind::Name),
];

/// What the heading of the keys says about those that are bare numbers. A profiler's row number is no line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum KeyKind {
    Line,
    Value,
    Name,
}

/// Numbers about ops, before they are matched to any.
#[derive(Debug)]
pub struct Table {
    /// The file's name.
    pub name: String,
    /// The headings of the columns that hold numbers.
    pub columns: Vec<String>,
    /// The rows.
    pub rows: Vec<Row>,
    /// What was passed over.
    pub warnings: Vec<String>,
    pub(super) key_kind: KeyKind,
}

/// One row.
#[derive(Debug)]
pub struct Row {
    /// Its line in a CSV, or its position in JSON, from 1.
    pub number: u64,
    /// What it is about.
    pub key: String,
    /// A number for each column; `None` where the cell has none.
    pub values: Vec<Option<f64>>,
}

/// Why a file is no table of numbers.
#[derive(Debug, thiserror::Error)]
#[error("{file}:{reason}")]
pub struct Error {
    /// The file's name.
    pub file: String,
    /// What is wrong, after the line number and a colon if there is one.
    pub reason: String,
}

/// Cells as text.
struct Grid {
    headings: Vec<String>,
    rows: Vec<(u64, Vec<String>)>,
    /// The decimal sign that the cell separator makes likely, if any.
    habit: Option<char>,
}

impl Table {
    /// Reads CSV with any of a spreadsheet's separators, or JSON: an array of rows, or an object of them by key.
    pub fn read(Source { name, text, binary }: &Source) -> Result<Self, Error> {
        let grid = match text.trim_start().chars().next() {
            _ if binary.is_some() => Err(" it is not text; a workbook must be saved as CSV first".into()),
            None => Err(" it is empty".into()),
            Some('[' | '{') => Grid::from_json(text),
            Some(_) => Grid::from_csv(text),
        };
        grid.and_then(|grid| grid.into_table(name)).map_err(|reason| Error { file: name.clone(), reason })
    }

    /// Whether JSON holds rows of numbers, which a profile and a session do not.
    pub fn is_in(json: &str) -> bool {
        match serde_json::from_str(json) {
            Ok(Json::Object(rows)) => {
                let is_row =
                    |row: &Json| row.as_object().is_some_and(|cells| cells.values().any(Json::is_number));
                !rows.contains_key("version") && rows.values().all(|row| row.is_number() || is_row(row))
            }
            other => matches!(other, Ok(Json::Array(_))),
        }
    }
}

impl Grid {
    fn from_csv(text: &str) -> Result<Self, String> {
        let lines = text.split(['\n', '\r']).filter(|line| !line.trim().is_empty()).take(SAMPLED_LINES);
        // Excel's own way to name the separator.
        let named = lines.clone().next().and_then(|line| line.trim().trim_matches('"').strip_prefix("sep="));
        // The separator is the sign that most lines have. A comma may also be in every number.
        let lines: Vec<String> = lines.map(|line| line.split('"').step_by(2).collect()).collect();
        let commonest = [',', ';', '\t']
            .into_iter()
            .max_by_key(|&sign| lines.iter().filter(|line| line.contains(sign)).count());
        let separator =
            named.and_then(|sign| sign.chars().next()).or(commonest).filter(char::is_ascii).unwrap_or(',');
        let mut reader = csv::ReaderBuilder::new();
        reader.has_headers(false).flexible(true).trim(csv::Trim::All).delimiter(separator as u8);
        let mut rows = Vec::new();
        for record in reader.from_reader(text.as_bytes()).records().skip(usize::from(named.is_some())) {
            let record = record.map_err(|cause| format!(" {cause}"))?;
            let cells: Vec<String> = record.iter().map(String::from).collect();
            let is_filled = cells.iter().any(|cell| !cell.is_empty());
            // A record's place is where the one before it ended, which may be before some line breaks.
            let line = record.position().map_or(0, |at| {
                let breaks = text[at.byte() as usize..].bytes().take_while(|byte| b"\r\n".contains(byte));
                at.line() + breaks.filter(|&byte| byte == b'\n').count() as u64
            });
            rows.extend(is_filled.then_some((line, cells)));
        }
        // Titles and notes may stand above the headings.
        let has_number = |cells: &[String]| cells.iter().skip(1).any(|cell| is_number(cell));
        let names_key = |cells: &[String]| {
            cells.iter().any(|cell| KEY_HEADINGS.iter().any(|it| cell.eq_ignore_ascii_case(it.0)))
        };
        let named =
            rows.iter().position(|(_, cells)| cells.len() > 1 && names_key(cells) && !has_number(cells));
        let first_numbers = rows.iter().position(|(_, cells)| has_number(cells)).unwrap_or(1);
        // The first rows of data may have no number, and then nothing in that column.
        let column =
            rows.get(first_numbers).and_then(|(_, cells)| (1..cells.len()).find(|&at| is_number(&cells[at])));
        let heads =
            |&at: &usize| column.and_then(|column| rows[at].1.get(column)).is_some_and(|it| !it.is_empty());
        let heading_row = named.or((0..first_numbers).rfind(heads)).or(first_numbers.checked_sub(1));
        let Some((_, headings)) = heading_row.and_then(|at| rows.drain(..rows.len().min(at + 1)).next_back())
        else {
            let line = rows.first().map_or(1, |row| row.0);
            return Err(format!(
                "{line}: the first row holds numbers or nothing, and must hold the columns' names"
            ));
        };
        if let Some((line, _)) =
            rows.iter().find(|(_, cells)| cells.iter().skip(headings.len()).any(|it| !it.is_empty()))
        {
            return Err(format!(
                "{line}: this row has more cells than there are headings; a cell with `{separator}` in it needs quotes"
            ));
        }
        Ok(Self {
            headings,
            rows,
            habit: [(',', '.'), (';', ',')].iter().find(|it| it.0 == separator).map(|it| it.1),
        })
    }

    fn from_json(text: &str) -> Result<Self, String> {
        let json = serde_json::from_str(text)
            .map_err(|cause| format!("{}: not valid JSON: {cause}", cause.line()))?;
        let rows: Vec<(Option<String>, Json)> = match json {
            Json::Object(rows) => rows.into_iter().map(|(key, row)| (Some(key), row)).collect(),
            Json::Array(rows) => rows.into_iter().map(|row| (None, row)).collect(),
            _ => Vec::new(),
        };
        let mut grid = Self { headings: Vec::new(), rows: Vec::new(), habit: Some('.') };
        let mut columns = rustc_hash::FxHashMap::default();
        for ((key, row), position) in rows.into_iter().zip(1..) {
            let fields = match row {
                Json::Object(fields) => fields.into_iter().collect(),
                cell if key.is_some() => vec![("value".to_owned(), cell)],
                _ => {
                    return Err(format!(
                        " item {position} is not an object such as {{\"line\": 3, \"ms\": 0.5}}"
                    ));
                }
            };
            let mut cells = Vec::new();
            for (heading, cell) in key.map(|key| ("key".to_owned(), key.into())).into_iter().chain(fields) {
                let column = *columns.entry(heading).or_insert_with_key(|heading: &String| {
                    grid.headings.push(heading.clone());
                    grid.headings.len() - 1
                });
                cells.resize(cells.len().max(column + 1), String::new());
                cells[column] = match cell {
                    Json::String(text) => text,
                    Json::Null => String::new(),
                    other => other.to_string(),
                };
            }
            grid.rows.push((position, cells));
        }
        Ok(grid)
    }

    fn cells(&self, column: usize) -> impl Iterator<Item = (u64, &str)> + Clone {
        self.rows
            .iter()
            .filter_map(move |(line, cells)| Some((*line, cells.get(column)?.as_str())))
            .filter(|it| !it.1.is_empty())
    }

    /// `1,250` is one number in London and another in Berlin. Any cell that reads only one way settles it.
    fn decimal_sign(&self, columns: &[usize]) -> Result<char, String> {
        let cells = columns.iter().flat_map(|&column| self.cells(column));
        let only = |sign, other| {
            cells.clone().find(|(_, cell)| number(cell, sign).is_some() && number(cell, other).is_none())
        };
        let mut doubtful = cells.clone().filter(|(_, cell)| number(cell, '.') != number(cell, ','));
        match (only('.', ','), only(',', '.')) {
            (Some((_, point)), Some((line, comma))) => {
                Err(format!("{line}: `{comma}` has a decimal comma, and `{point}` a decimal point"))
            }
            (Some(_), None) => Ok('.'),
            (None, Some(_)) => Ok(','),
            (None, None) => match doubtful.find(|(_, cell)| !cell.contains(self.habit.unwrap_or('.'))) {
                Some((line, cell)) => Err(format!(
                    "{line}: cannot tell whether `{cell}` has a thousands separator or a decimal sign; \
                     save the numbers without thousands separators and with a decimal point"
                )),
                None => Ok(self.habit.unwrap_or('.')),
            },
        }
    }

    fn into_table(self, name: &str) -> Result<Table, String> {
        let position =
            |wanted: &str| self.headings.iter().position(|heading| heading.eq_ignore_ascii_case(wanted));
        let named = KEY_HEADINGS.iter().filter_map(|&(heading, kind)| Some((position(heading)?, kind)));
        let (key, key_kind) = named.clone().min_by_key(|it| it.0).unwrap_or_else(|| {
            let has_words =
                |&column: &usize| self.cells(column).next().is_some_and(|(_, cell)| !is_number(cell));
            ((0..self.headings.len()).find(has_words).unwrap_or(0), KeyKind::Name)
        });
        let is_counter = |column: usize| {
            ["", "#", "id", "index"].contains(&&*self.headings[column].to_lowercase()) && column == 0
        };
        let has_number = |column| self.cells(column).any(|(_, cell)| is_number(cell));
        let is_data = |&column: &usize| {
            column != key
                && !is_counter(column)
                && named.clone().all(|it| it.0 != column)
                && has_number(column)
        };
        let columns: Vec<usize> = (0..self.headings.len()).filter(is_data).collect();
        if columns.is_empty() {
            return Err(" no column holds numbers, written without units. Each row has a key and some numbers, as under the \
                 headings `loc,ms`, or as in `[{\"loc\": \"stem/conv\", \"ms\": 0.5}]`".into());
        }
        let sign = self.decimal_sign(&columns)?;
        let mut warnings = Vec::new();
        for &column in &columns {
            let mut others = self.cells(column).filter(|(_, cell)| number(cell, sign).is_none());
            warnings.extend(others.next().map(|(line, cell)| {
                let (cell, heading, more) = (clip(cell, 40), &self.headings[column], others.count());
                format!("{name}:{line}: `{cell}` in {heading} is no number, and is left out with {more} more")
            }));
        }
        let damaged = self.cells(key).find(|(_, cell)| cell.contains(char::REPLACEMENT_CHARACTER));
        warnings.extend(
            damaged.map(|(line, _)| format!("{name}:{line}: this key is not UTF-8; save as “CSV UTF-8”")),
        );
        let function = position("function").filter(|&function| function != key);
        let row = |(line, cells): &(u64, Vec<String>)| {
            let cell = |column: usize| cells.get(column).map_or("", String::as_str);
            let value = cell(key)
                .strip_prefix('%')
                .or(Some(cell(key)).filter(|name| key_kind == KeyKind::Value && !name.starts_with('@')));
            let key = match function.map(cell).filter(|function| !function.is_empty()).zip(value) {
                Some((function, value)) => format!("@{}/%{value}", function.trim_start_matches('@')),
                None => cell(key).to_owned(),
            };
            Row {
                number: *line,
                key,
                values: columns.iter().map(|&column| number(cell(column), sign)).collect(),
            }
        };
        let heading = |&column: &usize| match self.headings[column].as_str() {
            "" => format!("column {}", column + 1),
            heading => heading.to_owned(),
        };
        let (rows, columns) = (self.rows.iter().map(row).collect(), columns.iter().map(heading).collect());
        Ok(Table { name: name.to_owned(), columns, rows, warnings, key_kind })
    }
}

fn is_number(cell: &str) -> bool {
    number(cell, '.').or(number(cell, ',')).is_some()
}

/// A number as a spreadsheet shows it, such as `1,234.5`, `1 234,5`, `1.2E-05` or `12%`.
fn number(cell: &str, decimal_sign: char) -> Option<f64> {
    let (cell, scale) = cell.strip_suffix('%').map_or((cell, 1.0), |cell| (cell.trim_end(), 100.0));
    let (whole, fraction) = cell.split_once(decimal_sign).unwrap_or((cell, ""));
    let mut groups = whole.split([',', '.', ' ', '\'', '’', '\u{a0}', '\u{202f}']);
    let (first, rest): (_, Vec<&str>) = (groups.next()?, groups.collect());
    let leading = first.trim_start_matches(['-', '+']);
    let is_grouped =
        (1..=3).contains(&leading.len()) && !leading.starts_with('0') && rest.iter().all(|it| it.len() == 3);
    let plain = format!("{first}{}{}{fraction}", rest.concat(), if fraction.is_empty() { "" } else { "." });
    plain
        .parse::<f64>()
        .ok()
        .filter(|value| value.is_finite() && (rest.is_empty() || is_grouped))
        .map(|it| it / scale)
}
