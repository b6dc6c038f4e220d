//! Reads which module of a crate names which other, leaving out test code.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::mem::take;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// The names from the root of the crate down to a module or an item.
pub(super) type ModulePath = Vec<String>;

/// A path as some file spells it.
struct Mention {
    module: ModulePath,
    path: Vec<String>,
    file: PathBuf,
}

/// One module names something that another defines.
pub(super) struct Dependency<'a> {
    pub from: &'a [String],
    pub to: ModulePath,
    pub file: &'a Path,
}

#[derive(Default)]
pub(super) struct Sources {
    pub modules: BTreeSet<ModulePath>,
    /// The modules that have files of further modules.
    pub folders: BTreeSet<ModulePath>,
    /// What each name that a module imports stands for there.
    imports: BTreeMap<(ModulePath, String), Vec<String>>,
    mentions: Vec<Mention>,
}

impl Sources {
    /// Follows the `mod` items from `lib.rs` in the folder `src`.
    pub(super) fn read(src: &Path) -> Result<Self> {
        let mut sources = Self::default();
        sources.read_file(src, Path::new("lib.rs"), &[])?;
        Ok(sources)
    }

    pub(super) fn dependencies(&self) -> impl Iterator<Item = Dependency<'_>> {
        self.mentions.iter().filter_map(|Mention { module, path, file }| {
            Some(Dependency { from: module, to: self.resolve(module, path)?, file })
        })
    }

    /// The module that defines what `path` names in `module`, looking through re-exports. There is
    /// none for a path that leads out of the crate or starts with a name of the module's own.
    fn resolve(&self, module: &[String], path: &[String]) -> Option<ModulePath> {
        let mut at = module.to_vec();
        for (position, name) in path.iter().enumerate() {
            let child = [&at[..], std::slice::from_ref(name)].concat();
            match name.as_str() {
                "crate" => at.clear(),
                "super" => drop(at.pop()),
                "self" => {}
                _ if self.modules.contains(&child) => at = child,
                _ => match self.imports.get(&(at.clone(), name.clone())) {
                    // `use name::name` imports from another crate.
                    Some(import) if import[0] == *name => return None,
                    Some(import) => {
                        let target = self.resolve(&at, import)?;
                        if target.last() != import.last() {
                            return Some(target);
                        }
                        at = target;
                    }
                    None => return (position > 0).then_some(at),
                },
            }
        }
        Some(at)
    }

    fn read_file(&mut self, src: &Path, file: &Path, module: &[String]) -> Result<()> {
        let path = src.join(file);
        let text = fs::read_to_string(&path).with_context(|| path.display().to_string())?;
        let tokens = text.parse().map_err(|error| anyhow!("{}: {error}", path.display()))?;
        self.modules.insert(module.to_vec());
        self.scan(src, file, module, tokens)
    }

    /// Works on tokens rather than syntax, so that paths in the arguments of macros count too.
    fn scan(
        &mut self,
        src: &Path,
        file: &Path,
        module: &[String],
        tokens: TokenStream,
    ) -> Result<()> {
        use TokenTree::{Group, Ident};

        let tokens: Vec<TokenTree> = tokens.into_iter().collect();
        // `moved` has the files that `path` attributes give to the next module.
        let (mut rest, mut moved) = (&tokens[..], Vec::new());
        while !rest.is_empty() {
            let mut paths = Vec::new();
            rest = match rest {
                [hash, Group(attribute), item @ ..] if is(hash, "#") && is_test_only(attribute) => {
                    let ends = |token: &TokenTree| match token {
                        Group(group) => group.delimiter() == Delimiter::Brace,
                        _ => is(token, ";"),
                    };
                    item.iter().position(ends).map_or(&[], |end| &item[end + 1..])
                }
                [hash, Group(attribute), rest @ ..] if is(hash, "#") => {
                    moved.extend(path_of(attribute).map(|it| file.with_file_name(it)));
                    rest
                }
                // `pub(crate)` and `pub(in path)` import nothing.
                [keyword, Group(_), rest @ ..] if is(keyword, "pub") => rest,
                [keyword, Ident(name), body, rest @ ..] if is(keyword, "mod") => {
                    let child = [module, &[name.to_string()]].concat();
                    if let Group(body) = body {
                        self.modules.insert(child.clone());
                        self.scan(src, file, &child, body.stream())?;
                    } else {
                        let stem: PathBuf = child.iter().collect();
                        let alone = stem.with_extension("rs");
                        let file =
                            if src.join(&alone).exists() { alone } else { stem.join("mod.rs") };
                        self.folders.insert(module.to_vec());
                        let files = if moved.is_empty() { vec![file] } else { take(&mut moved) };
                        files.iter().try_for_each(|file| self.read_file(src, file, &child))?;
                    }
                    rest
                }
                [keyword, tree @ ..] if is(keyword, "use") => {
                    let rest = path_tree(tree, Vec::new(), &mut paths);
                    for (name, path) in &paths {
                        self.imports.insert((module.to_vec(), name.clone()), path.clone());
                    }
                    rest
                }
                [Ident(_), first, second, ..] if is(first, ":") && is(second, ":") => {
                    path_tree(rest, Vec::new(), &mut paths)
                }
                [Group(group), rest @ ..] => {
                    self.scan(src, file, module, group.stream())?;
                    rest
                }
                _ => &rest[1..],
            };
            let mention = |(_, path)| Mention { module: module.to_vec(), path, file: file.into() };
            self.mentions.extend(paths.into_iter().map(mention));
        }
        Ok(())
    }
}

/// Reads `a::b::{c, d as e}` into `paths`, each with the name that it binds, and gives what follows.
fn path_tree<'t>(
    mut tokens: &'t [TokenTree],
    mut path: Vec<String>,
    paths: &mut Vec<(String, Vec<String>)>,
) -> &'t [TokenTree] {
    while let [TokenTree::Ident(name), rest @ ..] = tokens {
        path.extend((name != "self" || path.is_empty()).then(|| name.to_string()));
        match rest {
            [first, second, rest @ ..] if is(first, ":") && is(second, ":") => tokens = rest,
            [keyword, TokenTree::Ident(alias), rest @ ..] if is(keyword, "as") => {
                paths.push((alias.to_string(), path));
                return rest;
            }
            _ => {
                paths.push((path[path.len() - 1].clone(), path));
                return rest;
            }
        }
    }
    if let [TokenTree::Group(list), rest @ ..] = tokens {
        let list: Vec<TokenTree> = list.stream().into_iter().collect();
        for tree in list.split(|token| is(token, ",")).filter(|tree| !tree.is_empty()) {
            path_tree(tree, path.clone(), paths);
        }
        return rest;
    }
    // A glob, or generic arguments.
    paths.extend((!path.is_empty()).then(|| ("*".to_owned(), path)));
    tokens
}

fn is(token: &TokenTree, text: &str) -> bool {
    match token {
        TokenTree::Ident(ident) => ident == text,
        TokenTree::Punct(punct) => text.chars().eq([punct.as_char()]),
        _ => false,
    }
}

/// The file that `path = "..."` names, on its own or inside a `cfg_attr`.
fn path_of(attribute: &proc_macro2::Group) -> Option<String> {
    let text = attribute.stream().to_string().replace(' ', "");
    let (_, rest) =
        text.split_once(",path=\"").or_else(|| Some(("", text.strip_prefix("path=\"")?)))?;
    Some(rest.split_once('"')?.0.to_owned())
}

fn is_test_only(attribute: &proc_macro2::Group) -> bool {
    let text = attribute.stream().to_string().replace(' ', "");
    text == "cfg(test)" || text.starts_with("cfg(all(test,")
}
