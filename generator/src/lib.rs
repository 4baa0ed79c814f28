//! Writes source files from the descriptions that `ListMethods` gives.
//!
//! Each language has `own_calls`, which writes one file for a team's own methods, to be used beside the client.
//! [`built_in_files`] writes the generated parts of the clients themselves.

mod api;
pub mod go;
pub mod python;
mod reference;
pub mod rust;
pub mod typescript;

use ranknode_protocol::types::MethodInfo;

/// Each generated file of this repository, as its path and its text.
pub fn built_in_files(methods: &[&MethodInfo]) -> Vec<(&'static str, String)> {
    let api = api::Api::read(methods);
    vec![
        ("docs/methods.md", reference::page(methods)),
        ("protocol/src/read_only.rs", rust::read_only(methods)),
        ("protocol/src/calls.rs", rust::typed_calls(&api)),
        ("client/src/methods.rs", rust::methods(&api)),
        ("client/go/types.go", go::types(&api)),
        ("client/go/methods.go", go::methods(&api)),
        ("client/go/calls.go", go::typed_calls(&api)),
        ("client/python/src/ranknode/types.py", python::types(&api)),
        ("client/python/src/ranknode/_methods.py", python::methods(&api)),
        ("client/python/src/ranknode/calls.py", python::typed_calls(&api)),
        ("client/node/src/types.ts", typescript::types(&api)),
        ("client/node/src/methods.ts", typescript::methods(&api)),
        ("client/node/src/calls.ts", typescript::typed_calls(&api)),
    ]
}
