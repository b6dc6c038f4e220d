use rustc_hash::FxHashMap;

use super::{Module, Op, Region};

/// The named ops directly inside one op, usually the functions of a module.
///
/// ```
/// let text = "func.func @f(%x: tensor<f32>) -> tensor<f32> {
///     %y = stablehlo.negate %x : tensor<f32>
///     return %y : tensor<f32>
/// }";
/// let module = hlo_ops::text::parse("f.mlir", text)?;
/// let symbols = module.symbols();
/// assert_eq!(symbols.get("f").unwrap().name(), "func.func");
/// assert!(symbols.get("g").is_none());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct SymbolTable<'m>(FxHashMap<&'m str, Op<'m>>);

impl<'m> SymbolTable<'m> {
    /// Indexes the children of `op`. Of two with one name, the first is kept.
    pub fn new(op: Op<'m>) -> Self {
        let mut table = FxHashMap::default();
        for child in op.regions().flat_map(Region::ops) {
            if let Some(name) = child.symbol_name() {
                table.entry(name).or_insert(child);
            }
        }
        Self(table)
    }

    /// The op called `name`.
    pub fn get(&self, name: &str) -> Option<Op<'m>> {
        self.0.get(name).copied()
    }
}

impl<'m> Op<'m> {
    /// The name by which other ops refer to this one.
    pub fn symbol_name(self) -> Option<&'m str> {
        self.attribute("sym_name")?.as_str()
    }
}

impl Module {
    /// Indexes the module's functions and other symbols.
    pub fn symbols(&self) -> SymbolTable<'_> {
        SymbolTable::new(self.root())
    }
}
