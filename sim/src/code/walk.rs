//! Walks every opcode of every encoding, as LLVM's disassembler knows them.

use super::{Action, Function};
use crate::isa::registers::{EXEC, Registers};
use crate::isa::{Context, Numerics};
use std::collections::BTreeMap;
use wavesmith_object::Arch;
use wavesmith_toolchain::{Disassembler, Toolchain};

/// Parts of the mnemonics of graphics and ray tracing, then of debuggers and trap handlers.
const NOT_COMPUTE: &str = "image_ _format_ interp v_cube screen_partition param_load direct_load \
    gs_reg ordered_ ps_done bvh s_rfe s_setkill cdbg s_endpgm_saved s_sendmsghalt s_sethalt s_trap \
    s_code_end";

/// An encoding's fixed bits, the place and width of its opcode, and some ways to fill the rest.
type Encoding = (u32, (u32, u32), &'static [u32], &'static [u32]);

fn encodings(generation: u32) -> Vec<Encoding> {
    // Sources that are v0, s0 or inline constants, and addresses that are `off`.
    const ALU: &[u32] =
        &[0x0402_0100, 0x2_0100, 0x100, 0, 0x1c02_0100, 0x1802_0100, 0x1800_0100, 0x01aa_0100];
    const MEMORY: &[u32] = &[0, 0x7f_0000, 0x7c_0000, 0xf800_0000, 0x80_0000, 0x10_0000];
    let mut all: Vec<Encoding> = vec![
        (0x8000_0000, (23, 7), &[0], &[0]),
        (0xb000_0000, (23, 5), &[0, 1], &[0]),
        (0xbe80_0000, (8, 8), &[0, 0xc1, 0x83], &[0]),
        (0xbf00_0000, (16, 7), &[0], &[0]),
        (0xbf80_0000, (16, 7), &[0, 3, 0xffff], &[0]),
        (0x0000_0100, (25, 6), &[0], &[0]),
        (0x7e00_0000, (9, 8), &[0x100, 0], &[0]),
        (0x7c00_0100, (17, 8), &[0], &[0]),
    ];
    all.extend::<&[Encoding]>(match generation {
        9 => &[
            (0xd000_0000, (16, 10), &[0, 0x4000], ALU),
            (0xc002_0000, (18, 8), &[0], &[0]),
            (0xd800_0000, (17, 8), &[0, 0x1_0000], &[0]),
            (0xdc00_0000, (18, 7), &[0, 0x4000, 0x8000], MEMORY),
            (0xe000_0000, (18, 7), &[0], &[0]),
        ],
        11 => &[
            (0xd400_0000, (16, 10), &[0], ALU),
            (0xcc00_0000, (16, 7), &[0, 0x4000], ALU),
            (0xf400_0000, (18, 8), &[0], MEMORY),
            (0xd800_0000, (18, 8), &[0, 0x2_0000], &[0]),
            (0xdc00_0000, (18, 7), &[0, 0x4000, 0x1_0000, 0x2_0000, 0x2_4000], MEMORY),
            (0xe000_0000, (18, 8), &[0, 0x4000], &[0]),
        ],
        _ => &[
            (0xd400_0000, (16, 10), &[0], ALU),
            (0xcc00_0000, (16, 7), &[0, 0x4000], ALU),
            (0xf400_0000, (13, 6), &[0], MEMORY),
            (0xd800_0000, (18, 8), &[0], &[0]),
            (0xec00_0000, (14, 8), &[0x7c, 0x100_0000, 0x200_0000], MEMORY),
            (0xc400_0000, (14, 8), &[0], MEMORY),
        ],
    });
    if generation >= 11 {
        // Each second half of a dual issue, beside a move.
        all.push((0xca00_0100, (17, 5), &[0], &[0x0202_0101, 0x0202_0301]));
    }
    all
}

fn decode(arch: Arch, words: &[u32]) -> Function {
    let size = arch.wave_size();
    let disassembler = Disassembler::new(Toolchain::find().unwrap(), arch.name(), size).unwrap();
    let context = Context::new(arch, size, Numerics { hardware_rounding: true, seed: None });
    Function::decode(bytemuck::cast_slice(words), 0, 0, disassembler, context)
}

/// Each mnemonic, and why none of its forms runs, if none does.
fn walk(arch: Arch) -> BTreeMap<String, Option<String>> {
    // Zeros end any instruction, and none of the padding starts a long one.
    const CELL: usize = 4;
    let mut words = Vec::new();
    for (fixed, (shift, bits), firsts, seconds) in encodings(arch.family().generation()) {
        for opcode in 0..1 << bits {
            for (first, second) in firsts.iter().flat_map(|a| seconds.iter().map(move |b| (a, b))) {
                words.extend([fixed | opcode << shift | first, *second, 0, 0]);
            }
        }
    }
    // A scaled matrix instruction follows the one that loads its scales.
    for opcode in [0xd3ad_0000, 0xd3ae_0000] {
        words.extend([0xd3ac_0000, 0x2_0100, opcode, 0x0402_0100]);
    }
    let (mut names, mut rest) = (BTreeMap::new(), &words[..]);
    while !rest.is_empty() {
        // Where LLVM crashes, the listing ends early.
        let function = decode(arch, &rest[..rest.len().min(64 * CELL)]);
        let mut registers = Registers::new(arch.wave_size());
        let mut done = 0;
        let cells = function.ops[..function.ops.len() - 1].iter().enumerate();
        for (index, op) in cells.filter(|(_, op)| (op.pc as usize).is_multiple_of(4 * CELL)) {
            done = op.pc as usize / 4 + CELL;
            registers.reset(function.rows);
            registers.set_mask(EXEC, !0);
            let refusal = match &op.action {
                Action::Fail(_, why) => Some(why.to_string()),
                Action::Vector(op) => op.run(&mut registers).map(|hazard| format!("{hazard:?}")),
                Action::Compute(op) => op.run(&mut registers).map(|hazard| format!("{hazard:?}")),
                _ => None,
            };
            let last = function.text(index).rsplit(" :: ").next().unwrap();
            let name = crate::isa::syntax::Statement::parse(last).name.to_owned();
            let known = names.entry(name).or_insert_with(|| refusal.clone());
            known.take_if(|_| refusal.is_none());
        }
        rest = &rest[done.max(CELL)..];
    }
    names.retain(|name, _| name != "no" && !NOT_COMPUTE.split(' ').any(|part| name.contains(part)));
    names
}

#[test]
fn nearly_every_compute_opcode_runs() {
    // The counts are at least those of the instructions in AMD's manuals.
    for (arch, at_least) in
        [(Arch::GFX942, 1080), (Arch::GFX950, 1170), (Arch::GFX1100, 980), (Arch::GFX1201, 1100)]
    {
        let names = walk(arch);
        let refused: Vec<_> =
            names.iter().filter_map(|(name, why)| Some((name, why.as_ref()?))).collect();
        println!(
            "{arch}: {} of {}, without {refused:#?}",
            names.len() - refused.len(),
            names.len()
        );
        assert!(names.len() >= at_least, "the walk finds only {} opcodes of {arch}", names.len());
        assert!(refused.len() * 100 <= names.len(), "{arch} lacks {refused:#?}");
    }
}

#[test]
fn a_modifier_that_the_text_leaves_out_stops_the_wave() {
    // `v_add_f32_e64 v0, v0, v0`, then with the bit that would choose a source's high half.
    let [plain, selected] =
        [0, 0x800].map(|bit| decode(Arch::GFX1201, &[0xd503_0000 | bit, 0x2_0100]));
    assert_eq!(plain.text(0), selected.text(0));
    assert!(matches!(plain.ops[0].action, Action::Vector(_)));
    assert!(matches!(&selected.ops[0].action, Action::Fail(_, why) if why.contains("0x800")));
}
