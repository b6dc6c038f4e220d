//! Functions on buffers, called with arguments.

use std::fmt::Write;

use hlo_backend::{Engine, Executable, Feeds, Options, Stage, Tensor, TensorView};
use hlo_ops::{Module, rewrite, text};

use super::ENGINES;

fn on_each_engine(module: &Module, check: impl Fn(Executable)) {
    for engine in ENGINES {
        let executable = Executable::compile(module, &Options::new().engine(engine));
        check(executable.unwrap_or_else(|error| panic!("{error}\n{module}")));
    }
}

fn integers(tensors: &[Tensor]) -> Vec<&[i32]> {
    tensors.iter().map(|tensor| tensor.as_slice().unwrap()).collect()
}

#[test]
fn arguments_may_have_any_sizes_rank_and_layout() {
    let text = r#"func @main(%any: memref<*xi32>, %shape: memref<1xindex>, %n: index,
                             %out: memref<?xi32, strided<[2], offset: 1>>) {
      %flat = lmhlo.reshape_memref_cast %any(%shape) : (memref<*xi32>, memref<1xindex>) -> memref<?xi32>
      %c0 = constant 0 : index
      %size = dim %out, %c0 : memref<?xi32, strided<[2], offset: 1>>
      %some = lmhlo.dynamic_memref_cast %flat(%size)[%n] : memref<?xi32> -> memref<?xi32, strided<[?]>>
      "lmhlo.negate"(%some, %out) : (memref<?xi32, strided<[?]>>, memref<?xi32, strided<[2], offset: 1>>) -> ()
      return
    }"#;
    on_each_engine(&text::parse("any", text).unwrap(), |executable| {
        let call = |shape: &[usize], step: i64, count: usize| {
            let (step, zeros) = ([step], vec![0; count]);
            executable.call(&[
                TensorView::new(shape, &[1, 2, 3, 4, 5, 6]).unwrap(),
                TensorView::new(&[1], &[6i64]).unwrap(),
                TensorView::new(&[], &step).unwrap(),
                TensorView::new(&[count], &zeros).unwrap(),
            ])
        };
        assert_eq!(integers(&call(&[2, 3], 2, 3).unwrap()), [[-1, -3, -5]]);
        assert_eq!(integers(&call(&[2, 3], 1, 3).unwrap()), [[-1, -2, -3]]);
        assert_eq!(integers(&call(&[6], 5, 2).unwrap()), [[-1, -6]]);
        assert!(call(&[6], 6, 2).unwrap_err().to_string().contains("out of bounds"));
    });
}

#[test]
fn only_buffers_of_run_time_size_that_are_in_use_at_once_count_as_nesting() {
    let program = |last_use: &str| {
        let mut text =
            "func @main(%size: memref<index>, %seen: memref<index>) {\n%c0 = constant 0 : index\n"
                .to_owned();
        for n in 0..70 {
            writeln!(
                text,
                "%n{n} = load %size[] : memref<index>\n%a{n} = alloc(%n{n}) : memref<?xi8>"
            )
            .unwrap();
            writeln!(
                text,
                "%d{n} = dim %a{n}, %c0 : memref<?xi8>\nstore %d{n}, %seen[] : memref<index>"
            )
            .unwrap();
        }
        (0..70).for_each(|n| writeln!(text, "{}", last_use.replace('N', &n.to_string())).unwrap());
        text::parse("many", &(text + "return }")).unwrap()
    };
    let arguments = [[3i64], [0]];
    let arguments = arguments.each_ref().map(|size| TensorView::new(&[], size).unwrap());
    on_each_engine(&program("dealloc %aN : memref<?xi8>"), |executable| {
        assert_eq!(executable.call(&arguments).unwrap()[0].as_slice::<i64>().unwrap(), [3]);
    });
    let all_in_use = program("%rN = rank %aN : memref<?xi8>");
    let mut limits = hlo_ops::Limits::default();
    let run =
        |limits| Executable::compile(&all_in_use, &Options::new().limits(limits))?.call(&arguments);
    assert_eq!(run(limits).unwrap()[0].as_slice::<i64>().unwrap(), [3]);
    limits.nesting = 16;
    assert!(run(limits).unwrap_err().to_string().contains("more than 16"));
}

#[test]
fn what_bufferization_prints_runs() {
    for name in ["processes", "movement", "regions"] {
        let path = format!("{}/tests/ops/{name}.mlir", env!("CARGO_MANIFEST_DIR"));
        let file = std::fs::read_to_string(path).unwrap();
        for program in file.split("// -----").filter(|text| !text.contains("expected-error")) {
            let mut module = text::parse(name, program).unwrap();
            Stage::Bufferize.run(&mut module).unwrap();
            let printed = text::parse(name, &module.to_string()).unwrap();
            let executable =
                Executable::compile(&printed, &Options::new().engine(Engine::Reference));
            executable
                .and_then(|it| it.call(&[]))
                .unwrap_or_else(|error| panic!("{error}\n{module}"));
        }
    }
}

#[test]
fn feeds_keep_their_order() {
    let text = r#"func @main(%a: memref<i32>, %b: memref<i32>) {
      "lmhlo.infeed"(%a) : (memref<i32>) -> ()
      "lmhlo.infeed"(%b) : (memref<i32>) -> ()
      "lmhlo.outfeed"(%b) : (memref<i32>) -> ()
      "lmhlo.outfeed"(%a) : (memref<i32>) -> ()
      return
    }"#;
    on_each_engine(&text::parse("feeds", text).unwrap(), |executable| {
        let (feeds, [one, two]) =
            (Feeds::new(), [1, 2].map(|n| Tensor::from_slice(&[], &[n]).unwrap()));
        feeds.push_infeed(0, vec![one.clone()]);
        feeds.push_infeed(0, vec![two.clone()]);
        executable.with_feeds(&feeds).call(&[one.view(), one.view()]).unwrap();
        assert_eq!(
            [feeds.pop_outfeed(0), feeds.pop_outfeed(0)],
            [Some(vec![two]), Some(vec![one])]
        );
    });
}

/// A program of random ops on three arguments and three temporaries, and what it does to them.
struct Model {
    seed: u64,
    text: String,
    memory: [Vec<i32>; 6],
}

impl Model {
    const LENGTH: usize = 12;

    fn below(&mut self, limit: usize) -> usize {
        self.seed = self.seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.seed >> 33) as usize % limit
    }

    /// An operand's name and type, its allocation, and the position of each of its elements.
    fn operand(&mut self, sizes: Option<[i64; 2]>) -> (String, String, usize, Vec<usize>) {
        let allocation = self.below(6);
        let Some([rows, columns]) = sizes else {
            return (
                format!("%m{allocation}"),
                "memref<12xi32>".into(),
                allocation,
                (0..12).collect(),
            );
        };
        loop {
            let [offset, row, column] =
                [(12, 0), (9, 2), (9, 2)].map(|(n, less)| self.below(n) as i64 - less);
            let all =
                (0..rows * columns).map(|at| offset + at / columns * row + at % columns * column);
            if all.clone().all(|position| (0..12).contains(&position)) {
                let name = format!("%v{}", self.text.len());
                let ty = format!(
                    "memref<{rows}x{columns}xi32, strided<[{row}, {column}], offset: {offset}>>"
                );
                let cast = format!("lmhlo.static_memref_cast %m{allocation} : memref<12xi32>");
                writeln!(self.text, "{name} = {cast} -> {ty}").unwrap();
                return (name, ty, allocation, all.map(|position| position as usize).collect());
            }
        }
    }

    fn step(&mut self, with_views: bool) {
        let sizes = with_views.then(|| [(); 2].map(|()| 1 + self.below(3) as i64));
        let (name, count) = [("copy", 2), ("subtract", 3)][self.below(2)];
        let operands: Vec<_> = (0..count).map(|_| self.operand(sizes)).collect();
        let (names, types): (Vec<_>, Vec<_>) = operands.iter().map(|it| (&*it.0, &*it.1)).unzip();
        writeln!(
            self.text,
            r#""lmhlo.{name}"({}) : ({}) -> ()"#,
            names.join(", "),
            types.join(", ")
        )
        .unwrap();
        let (before, (_, _, target, positions)) = (self.memory.clone(), &operands[count - 1]);
        for (index, &position) in positions.iter().enumerate() {
            let inputs =
                operands[..count - 1].iter().map(|(_, _, from, at)| before[*from][at[index]]);
            self.memory[*target][position] = inputs.reduce(i32::wrapping_sub).unwrap();
        }
    }

    /// Checks a random program, after `pass`. Returns how many copies the pass removed.
    fn check(seed: u64, with_views: bool, pass: fn(&mut Module)) -> usize {
        let initial = |n| {
            (0..Self::LENGTH as i32).map(|at| if n < 3 { at * at + 100 * n } else { 0 }).collect()
        };
        let mut model = Self { seed, text: String::new(), memory: [0, 1, 2, 3, 4, 5].map(initial) };
        let given = model.memory.clone();
        (0..8).for_each(|_| model.step(with_views));
        let (ty, body) = ("memref<12xi32>", model.text);
        let loads: String = (0..3).map(|n| format!("%t{n} = tensor_load %m{n} : {ty}\n")).collect();
        let tensors = ["tensor<12xi32>"; 3].join(", ");
        let text = format!(
            "func @main(%m0: {ty}, %m1: {ty}, %m2: {ty}) -> ({tensors}) {{
               %m3 = alloc() : {ty}\n%m4 = alloc() : {ty}\n%m5 = alloc() : {ty}
               {body} dealloc %m3 : {ty}\n{loads} return %t0, %t1, %t2 : {tensors} }}"
        );
        let mut module = text::parse("random", &text).unwrap();
        pass(&mut module);
        on_each_engine(&module, |executable| {
            let arguments = [0, 1, 2].map(|n| TensorView::new(&[Self::LENGTH], &given[n]).unwrap());
            assert_eq!(
                integers(&executable.call(&arguments).unwrap()[..3]),
                model.memory[..3],
                "{text}"
            );
        });
        text.matches("lmhlo.copy").count() - module.to_string().matches("lmhlo.copy").count()
    }
}

#[test]
fn overlapping_views_act_like_flat_memory() {
    for seed in 0..20 {
        Model::check(seed, true, |_| ());
    }
}

#[test]
fn removing_copies_changes_no_result() {
    let remove = |module: &mut Module| rewrite::remove_copies(module).unwrap();
    assert!((0..60).map(|seed| Model::check(seed, false, remove)).sum::<usize>() >= 15);
}
