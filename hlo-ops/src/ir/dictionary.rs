use std::sync::Arc;

use smol_str::SmolStr;

use super::Attribute;

/// Named attributes, sorted by name.
///
/// ```
/// use hlo_ops::ir::{Attribute, Dictionary};
///
/// let mut entries = Dictionary::new();
/// entries.insert("size", 3i64);
/// entries.insert("name", "x");
/// assert_eq!(entries.to_string(), r#"{name = "x", size = 3 : i64}"#);
/// assert_eq!(entries.remove("name"), Some("x".into()));
/// assert_eq!(entries.get("size").and_then(Attribute::as_i64), Some(3));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Dictionary {
    /// `None` when empty, as it is for most ops.
    entries: Option<Arc<Vec<(SmolStr, Attribute)>>>,
}

impl Dictionary {
    /// The empty dictionary.
    pub fn new() -> Self {
        Self::default()
    }

    fn entries(&self) -> &[(SmolStr, Attribute)] {
        self.entries.as_deref().map_or(&[], Vec::as_slice)
    }

    fn find(&self, name: &str) -> Result<usize, usize> {
        self.entries().binary_search_by(|(key, _)| key.as_str().cmp(name))
    }

    /// The attribute called `name`.
    pub fn get(&self, name: &str) -> Option<&Attribute> {
        self.find(name).ok().map(|index| &self.entries()[index].1)
    }

    /// Sets `name`, and returns what it held.
    pub fn insert(&mut self, name: &str, value: impl Into<Attribute>) -> Option<Attribute> {
        let place = self.find(name);
        let entries = Arc::make_mut(self.entries.get_or_insert_default());
        match place {
            Ok(index) => Some(std::mem::replace(&mut entries[index].1, value.into())),
            Err(index) => {
                entries.insert(index, (name.into(), value.into()));
                None
            }
        }
    }

    /// Removes `name`, and returns what it held.
    pub fn remove(&mut self, name: &str) -> Option<Attribute> {
        let index = self.find(name).ok()?;
        let (_, value) = Arc::make_mut(self.entries.as_mut()?).remove(index);
        self.entries.take_if(|entries| entries.is_empty());
        Some(value)
    }

    /// The entries, sorted by name.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &Attribute)> + Clone {
        self.entries().iter().map(|(name, value)| (name.as_str(), value))
    }

    /// The number of entries.
    pub fn len(&self) -> usize {
        self.entries().len()
    }

    /// Whether there are no entries.
    pub fn is_empty(&self) -> bool {
        self.entries.is_none()
    }
}

/// Of several entries with one name, the last is kept.
impl<Name: AsRef<str>> FromIterator<(Name, Attribute)> for Dictionary {
    fn from_iter<I: IntoIterator<Item = (Name, Attribute)>>(entries: I) -> Self {
        let mut entries: Vec<(SmolStr, Attribute)> =
            entries.into_iter().map(|(name, value)| (name.as_ref().into(), value)).collect();
        entries.reverse();
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        entries.dedup_by(|a, b| a.0 == b.0);
        Self { entries: (!entries.is_empty()).then(|| Arc::new(entries)) }
    }
}
