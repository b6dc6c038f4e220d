//! Applies the options that change what a caller passes: weights, donations and replicas.

use hlo_ops::ir::{Diagnostic, Dim, TensorType};

use super::{Options, Port, Signature};
use crate::lower::Parameter;

/// The signature that callers see, and where each parameter of `function` gets its tensor.
pub(super) fn apply(
    function: &Signature,
    options: &Options,
) -> Result<(Signature, Vec<Parameter>), Diagnostic> {
    let mut ports = function.parameters().to_vec();
    for (key, result) in &options.donations {
        donate(function, &mut ports, key, *result)?;
    }
    let given = |port: &Port| Parameter::Given { donated_to: port.donated_to };
    let mut parameters: Vec<Parameter> = ports.iter().map(given).collect();
    for weights in &options.weights {
        let mut bound_by = vec![None; ports.len()];
        for (key, weight) in &weights.0 {
            let Some(position) = function.position(key) else { continue };
            let (port, tensor) = (&ports[position], weight.view());
            if !port.accepts(&tensor) {
                let ty = tensor.ty();
                return Err(
                    function.refuse(format!("the weight `{key}` must be {port}, but is {ty}"))
                );
            }
            if let Some(other) = bound_by[position].replace(key) {
                return Err(function.refuse(format!("both `{other}` and `{key}` name {port}")));
            }
            parameters[position] = Parameter::Bound(weight.clone());
        }
        if bound_by.iter().all(Option::is_none) {
            let keys: Vec<&str> = weights.0.keys().map(String::as_str).collect();
            let advice = "`jax.export` writes the names of arguments into the program";
            return Err((function
                .refuse(format!("no weight names a parameter of @{}", function.name())))
            .with_note(format!("given {}", keys.join(", ")))
            .with_note(advice));
        }
    }
    let replicas = options.replica_count()?.map(Dim::Static);
    let with_replicas = |port: &Port| match replicas {
        None => port.clone(),
        Some(_) if port.ty.rank().is_none() => port.clone(),
        Some(axis) => {
            let dims = [axis].into_iter().chain(port.dims().iter().copied());
            Port { ty: TensorType::ranked(dims, port.element().clone()), ..port.clone() }
        }
    };
    let unbound = ports.iter().zip(&parameters).filter(|(_, source)| source.weight().is_none());
    let called = function.with_ports(
        unbound.map(|(port, _)| with_replicas(port)).collect(),
        function.results().iter().map(with_replicas).collect(),
    );
    Ok((called, parameters))
}

fn donate(
    function: &Signature,
    ports: &mut [Port],
    key: &str,
    result: usize,
) -> Result<(), Diagnostic> {
    let refuse = |fault: String| function.refuse(format!("cannot donate `{key}`: {fault}"));
    let position = function.position(key).ok_or_else(|| refuse("it names no parameter".into()))?;
    let to = function.results().get(result);
    let to = to.ok_or_else(|| refuse(format!("there is no result {result}")))?;
    if !to.can_take_over(&ports[position]) {
        let (from, to) = (ports[position].ty(), to.ty());
        return Err(refuse(format!("it is {from}, but result {result} is {to}")));
    }
    ports.iter_mut().for_each(|port| port.donated_to = port.donated_to.filter(|&to| to != result));
    ports[position].donated_to = Some(result);
    Ok(())
}
