//! Reading a spec and everything it includes.

mod file;
mod mirror;
mod place;
pub(crate) mod raw;
mod values;

pub(crate) use place::Place;
pub use place::builtin_names;
#[cfg(feature = "schema")]
pub(crate) use values::Shorthand;
pub(crate) use values::{Short, Table, Text};

use crate::error::{Error, Sources, Span};

/// The version of the spec language that this crate reads.
const FORMAT: i64 = 1;
/// How many files may include each other in a row.
const MAX_INCLUDE_DEPTH: usize = 32;

/// A dialect or a set of patterns: its root file, then its fragments.
pub(crate) struct Unit {
    pub name: String,
    pub builtin: bool,
    pub files: Vec<raw::File>,
    /// The units that it includes directly.
    pub includes: Vec<usize>,
    pub mirror: Option<mirror::Mirror>,
}

/// Everything that was read. Unit 0 is the one that was asked for.
#[derive(Default)]
pub(crate) struct Universe {
    pub units: Vec<Unit>,
    pub sources: Sources,
    /// Each file with its unit, in the order of `sources`.
    pub places: Vec<(Place, usize)>,
    pub damaged: Vec<Span>,
    pub errors: Vec<Error>,
    /// Whether a file was lost, which would make every name in it look misspelt.
    pub incomplete: bool,
}

pub(crate) fn read(root: Place) -> Universe {
    let mut universe = Universe::default();
    if let Err(error) = universe.read_file(root, Span::default(), None, &mut Vec::new()) {
        universe.give_up(error);
    }
    universe
}

impl Universe {
    fn give_up(&mut self, error: Option<Error>) {
        self.errors.extend(error);
        self.incomplete = true;
    }

    /// Reads a file that `includer` names at `named_at`, and returns its unit. `open` holds the
    /// files whose includes are being read.
    fn read_file(
        &mut self,
        place: Place,
        named_at: Span,
        includer: Option<usize>,
        open: &mut Vec<Place>,
    ) -> Result<usize, Option<Error>> {
        if let Some(first) = open.iter().position(|other| other.is_same_file(&place)) {
            let cycle: Vec<_> = open[first..].iter().chain([&place]).map(Place::name).collect();
            return Err(Some(named_at.error(format!("include cycle: {}", cycle.join(" -> ")))));
        }
        if let Some((_, unit)) = self.places.iter().find(|(other, _)| other.is_same_file(&place)) {
            return Ok(*unit);
        }
        if open.len() == MAX_INCLUDE_DEPTH {
            let message = format!("includes are nested more than {MAX_INCLUDE_DEPTH} deep");
            return Err(Some(named_at.error(message)));
        }
        let name = place.name();
        let text =
            place.text().map_err(|why| named_at.error(format!("cannot read {name}: {why}")))?;
        let base = self.sources.add(name, text.clone());
        let slot = self.places.len();
        self.places.push((place.clone(), includer.unwrap_or(0)));
        let parsed = file::parse(&text, base, &mut self.errors).ok_or(None)?;
        self.damaged.extend(parsed.damaged);
        let start = Span { start: base, end: base };
        check_format(&parsed.file, start)?;

        let unit = self.unit_for(&parsed.file, &place, start, includer)?;
        self.places[slot].1 = unit;
        let mut includes = parsed.file.include.clone();
        if self.units[unit].files.is_empty() && self.units[unit].name != "base" {
            includes.insert(0, Text { value: "base".into(), span: start });
        }
        let mirrored = parsed.file.dialect.as_ref().and_then(|header| header.mirror.clone());
        self.units[unit].files.push(parsed.file);
        open.push(place.clone());
        for include in &includes {
            let included = locate(&place, include)
                .and_then(|next| self.read_file(next, include.span, Some(unit), open));
            match included {
                Ok(other) if other != unit => self.units[unit].includes.push(other),
                Ok(_) => {}
                Err(error) => self.give_up(error),
            }
        }
        if let Some(name) = mirrored {
            let original = locate(&place, &name)
                .and_then(|next| self.read_file(next, name.span, Some(unit), open));
            if let Err(error) = original.and_then(|original| self.mirror(unit, original, &name)) {
                self.give_up(error);
            }
        }
        open.pop();
        Ok(unit)
    }

    /// A new unit for a file with a header, else the includer's.
    fn unit_for(
        &mut self,
        file: &raw::File,
        place: &Place,
        start: Span,
        includer: Option<usize>,
    ) -> Result<usize, Error> {
        let header = match (&file.dialect, &file.patterns) {
            (Some(header), None) | (None, Some(header)) => header,
            (Some(_), Some(_)) => {
                return Err(start.error("a file has either `[dialect]` or `[patterns]`, not both"));
            }
            (None, None) => {
                let missing = start.error("the file has no `[dialect]` or `[patterns]` table");
                return includer.ok_or(missing.help("a fragment is loaded through its includer"));
            }
        };
        let name = header.name.as_ref().ok_or_else(|| start.error("the header needs a `name`"))?;
        if self.units.iter().any(|unit| unit.name == name.value) {
            return Err(name.span.error(format!("another included file is called `{name}` too")));
        }
        self.units.push(Unit {
            name: name.value.clone(),
            builtin: matches!(place, Place::Embedded(_)),
            files: Vec::new(),
            includes: Vec::new(),
            mirror: None,
        });
        Ok(self.units.len() - 1)
    }
}

fn locate(includer: &Place, include: &Text) -> Result<Place, Option<Error>> {
    if include.to_ascii_lowercase().ends_with(".toml") {
        Ok(includer.sibling(include))
    } else if builtin_names().any(|name| name == include.value) {
        Ok(Place::builtin(include))
    } else {
        Err(Some(Error::unknown(include.span, "built-in dialect", include, builtin_names())))
    }
}

fn check_format(file: &raw::File, start: Span) -> Result<(), Error> {
    let Some(format) = &file.format else {
        let error = start.error("the file does not say which version of the spec language it uses");
        return Err(error.help(format!("start it with `format = {FORMAT}`")));
    };
    let (span, found) =
        (Span { start: format.span().start, end: format.span().end }, format.get_ref());
    if *found == FORMAT {
        return Ok(());
    }
    Err(span.error(format!("this is format {found}, and this release reads format {FORMAT}")))
}
