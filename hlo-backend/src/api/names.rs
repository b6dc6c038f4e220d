//! The keys by which a parameter can be named.

use rustc_hash::FxHashMap;

use super::Port;

/// From the most to the least exact spelling: `params['dense']['w']`, `params.dense.w` and
/// `dense.w`. `None` marks a key that names several parameters.
#[derive(Clone, Debug)]
pub(super) struct Names([FxHashMap<String, Option<usize>>; 3]);

impl Names {
    pub(super) fn new(parameters: &[Port]) -> Self {
        let mut spellings: [FxHashMap<_, _>; 3] = Default::default();
        for (position, port) in parameters.iter().enumerate() {
            let Some(name) = port.name() else { continue };
            let dotted = name.replace('[', ".").replace([']', '\'', '"'], "");
            let inner = dotted.split_once('.').map_or(dotted.as_str(), |(_, inner)| inner);
            for (keys, key) in spellings.iter_mut().zip([name, &dotted, inner]) {
                keys.entry(key.to_owned()).and_modify(|at| *at = None).or_insert(Some(position));
            }
        }
        Self(spellings)
    }

    pub(super) fn find(&self, key: &str) -> Option<usize> {
        *self.0.iter().find_map(|keys| keys.get(key))?
    }
}
