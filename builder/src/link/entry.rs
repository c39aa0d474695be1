//! The real kernels. Each is generated here, takes its arguments as C lays them out, and calls
//! the Rust function.

use super::ptx;
use wavesmith_object::{Arch, Frame, Signature};

pub(super) struct Entry {
    pub(super) name: String,
    /// The symbol of the Rust function.
    pub(super) body: String,
    pub(super) arguments: Vec<Argument>,
    pub(super) bounds: Bounds,
    /// Only a `#[kernel]` has one, and with it the context as its first argument.
    pub(super) signature: Option<Signature>,
}

pub(super) struct Bounds {
    pub(super) workgroup: Option<[u64; 3]>,
    pub(super) max_workgroup: u64,
    pub(super) grid_dimensions: u64,
    pub(super) waves_per_eu: Option<[u64; 2]>,
}

pub(super) enum Argument {
    /// The launch context, which the body reaches through an intrinsic.
    Context,
    /// Bytes that the body reads through a pointer.
    Bytes { size: u64, align: u64 },
    /// A value of this IR type.
    Scalar(String),
    /// A struct that the body takes as two values of these IR types.
    Pair(String, String),
}

/// A name as IR spells it.
fn quoted(name: &str) -> String {
    let escape = |byte: u8| match byte {
        b'"' | b'\\' | ..b' ' | 0x7f.. => format!("\\{byte:02x}"),
        _ => char::from(byte).into(),
    };
    format!("\"{}\"", name.bytes().map(escape).collect::<String>())
}

/// The debug information that a generated function needs for code inlined into it to keep its own.
pub(super) fn debug_unit() -> String {
    format!(
        r#"
!llvm.module.flags = !{{!0}}
!0 = !{{i32 2, !"Debug Info Version", i32 3}}
!llvm.dbg.cu = !{{!2}}
!2 = distinct !DICompileUnit(language: DW_LANG_Rust, file: !3, isOptimized: true, emissionKind: LineTablesOnly, nameTableKind: None)
!3 = !DIFile(filename: "{}/generated", directory: "")
!4 = !DISubroutineType(types: !{{}})
"#,
        Frame::LIBRARY_PREFIX
    )
}

/// A generated function's source position: a made-up file with the function's name.
pub(super) fn subprogram(id: usize, name: &str) -> String {
    let (file, name) = (quoted(&format!("{}/{name}", Frame::LIBRARY_PREFIX)), quoted(name));
    format!(
        "!{id} = distinct !DISubprogram(name: {name}, file: !DIFile(filename: {file}, directory: \"\"), \
         type: !4, unit: !2, spFlags: DISPFlagDefinition | DISPFlagOptimized)\n"
    )
}

/// Version 5, which every HIP from 5.7 on loads, unless the target needs LLVM's default of 6.
pub(super) fn code_object_version(arch: Arch) -> String {
    let version = if arch.is_generic() { 600 } else { 500 };
    format!(
        "!llvm.module.flags = !{{!0}}\n\
         !0 = !{{i32 1, !\"amdhsa_code_object_version\", i32 {version}}}\n"
    )
}

/// A module of all the kernels.
pub(super) fn kernels(entries: &[Entry], arch: Arch) -> String {
    let kernels = entries.iter().enumerate().map(|(index, entry)| entry.to_ir(index + 5, arch));
    debug_unit() + &kernels.collect::<String>()
}

impl Entry {
    fn to_ir(&self, scope: usize, arch: Arch) -> String {
        let (mut parameters, mut code, mut passed) = (Vec::new(), String::new(), Vec::new());
        for (i, argument) in self.arguments.iter().enumerate() {
            let in_place = |size, align| match arch.is_nvidia() {
                true => format!("ptr byval([{size} x i8]) align {align} %a{i}"),
                false => format!("ptr addrspace(4) byref([{size} x i8]) align {align} %a{i}"),
            };
            match argument {
                Argument::Context => parameters.push(in_place(16, 8)),
                Argument::Bytes { size, align } if arch.is_nvidia() => {
                    parameters.push(in_place(*size, *align));
                    passed.push(("ptr", format!("%a{i}")));
                }
                Argument::Bytes { size, align } => {
                    parameters.push(in_place(*size, *align));
                    code += &format!("  %p{i} = addrspacecast ptr addrspace(4) %a{i} to ptr\n");
                    passed.push(("ptr", format!("%p{i}")));
                }
                Argument::Scalar(ty) => {
                    parameters.push(format!("{ty} %a{i}"));
                    passed.push((ty, format!("%a{i}")));
                }
                Argument::Pair(first, second) => {
                    let pair = format!("{{ {first}, {second} }}");
                    parameters.push(format!("{pair} %a{i}"));
                    for (field, ty) in [first, second].into_iter().enumerate() {
                        code += &format!("  %f{i}.{field} = extractvalue {pair} %a{i}, {field}\n");
                        passed.push((ty, format!("%f{i}.{field}")));
                    }
                }
            }
        }
        let types = passed.iter().map(|(ty, _)| *ty).collect::<Vec<_>>().join(", ");
        let passed =
            passed.iter().map(|(ty, value)| format!("{ty} {value}")).collect::<Vec<_>>().join(", ");
        let (name, body, parameters) =
            (quoted(&self.name), quoted(&self.body), parameters.join(", "));
        let subprogram = subprogram(scope, &self.name);
        let (convention, bounds) = match arch.is_nvidia() {
            true => ("ptx_kernel", ptx::bounds(&self.bounds)),
            false => ("amdgpu_kernel", self.bounds.to_ir()),
        };
        format!(
            "declare void @{body}({types})
define protected {convention} void @{name}({parameters}) nounwind {bounds} !dbg !{scope} {{
{code}  call void @{body}({passed}), !dbg !DILocation(line: 0, scope: !{scope})
  ret void
}}
{subprogram}"
        )
    }
}

impl Bounds {
    fn to_ir(&self) -> String {
        let most = self.max_workgroup;
        let least = if self.workgroup.is_some() { most } else { 1 };
        // HIP launches whole workgroups only.
        let mut ir = format!(
            r#""uniform-work-group-size"="true" "amdgpu-flat-work-group-size"="{least},{most}""#
        );
        match self.waves_per_eu {
            Some([least, u64::MAX]) => ir += &format!(r#" "amdgpu-waves-per-eu"="{least}""#),
            Some([least, most]) => ir += &format!(r#" "amdgpu-waves-per-eu"="{least},{most}""#),
            None => {}
        }
        // LLVM pads the end of the code against instruction prefetch only in this section.
        ir += r#" section ".text""#;
        if let Some([x, y, z]) = self.workgroup {
            ir += &format!(" !reqd_work_group_size !{{i32 {x}, i32 {y}, i32 {z}}}");
        }
        ir
    }
}
