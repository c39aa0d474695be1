//! Our declarations against the headers of RCCL and NCCL.

#[allow(dead_code)]
#[path = "../../../host/src/communicator/rccl/sys.rs"]
mod sys;

use std::fs;
use wavesmith_tests::headers::{declarations, errors};
use wavesmith_tests::tools;

fn claims() -> Vec<String> {
    let mut claims = declarations(sys::SIGNATURES, sys::CONSTANTS);
    macro_rules! layouts {
        ($($name:ident)*) => {
            [$(format!(
                "sizeof({0}) == {1} && _Alignof({0}) == {2}",
                stringify!($name), size_of::<sys::$name>(), align_of::<sys::$name>()
            )),*]
        };
    }
    claims.extend(
        layouts!(ncclResult_t ncclDataType_t ncclRedOp_t ncclComm_t ncclUniqueId hipStream_t),
    );
    claims
}

fn check(header: &str, flags: &[&str]) {
    let header = tools::cache().join("ccl/usr/include").join(header);
    let Some((clang, header)) = tools::program("clang-22").zip(tools::file(header)) else { return };
    assert_eq!(errors(&clang, &header, flags, &claims()), "");
    for (right, wrong, name) in [("size_t", "int", "ncclSend"), ("Max == 2", "Max == 3", "ncclMax")]
    {
        let claims = Vec::from_iter(claims().iter().map(|claim| claim.replace(right, wrong)));
        assert!(
            errors(&clang, &header, flags, &claims).contains(name),
            "a wrong {name} is noticed"
        );
    }
}

#[test]
fn rccl_agrees_with_every_declaration() {
    // The second keeps out HIP's half type, which is C++.
    check("rccl/rccl.h", &["-D__HIP_PLATFORM_AMD__", "-DHIP_INCLUDE_HIP_HIP_FP16_H"]);
}

#[test]
fn nccl_agrees_with_every_declaration() {
    // Of CUDA's own headers it needs a stream, and to know that there is a `bfloat16`.
    let cuda = tempfile::tempdir().unwrap();
    for (name, text) in [
        (
            "cuda_runtime.h",
            "typedef struct stream *cudaStream_t, *hipStream_t;\n#define CUDART_VERSION 12000",
        ),
        ("cuda_fp16.h", ""),
        ("cuda_bf16.h", "#define __CUDA_BF16_TYPES_EXIST__"),
        ("cuda_fp8.h", ""),
    ] {
        fs::write(cuda.path().join(name), text).unwrap();
    }
    check("nccl.h", &["-I", cuda.path().to_str().unwrap()]);
}
