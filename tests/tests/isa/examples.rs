//! Runs the worked examples of `examples.txt`.

use wavesmith_object::Arch;
use wavesmith_tests::{clang::Clang, rig::Rig};

fn words(column: &str) -> Vec<u32> {
    column.split(' ').map(|word| u32::from_str_radix(word, 16).unwrap()).collect()
}

#[test]
fn instructions_give_the_results_worked_from_the_manuals() {
    let Some(clang) = Clang::c() else { return };
    let lines = include_str!("examples.txt").lines().filter(|line| line.starts_with("gfx"));
    let examples: Vec<Vec<_>> = lines.map(|line| line.split(" | ").collect()).collect();
    let mut failures = Vec::new();
    for &arch in Arch::TESTED {
        let examples = examples.iter().enumerate().filter(|(_, e)| e[0].contains(arch.name()));
        let kernel = |(n, example): (usize, &Vec<&str>)| {
            format!(
                r#"__attribute__((amdgpu_kernel)) void k{n}(unsigned *v) {{
                    __asm__ volatile("{}" : "+{{v0}}"(v[0]) : "{{v1}}"(v[1]), "{{v2}}"(v[2]), "{{v3}}"(v[3])
                        : "s20", "s21", "s22", "s23", "scc", "vcc"{});
                }}
                "#,
                example[1].replace(';', "\\n"),
                if example[1].contains("accvgpr") { r#", "a5""# } else { "" }
            )
        };
        let rig = Rig::new(&clang.compile(arch, &examples.clone().map(kernel).collect::<String>()));
        for (n, example) in examples {
            let registers = rig.upload(&words(example[2]));
            let launch = rig.try_run(&format!("k{n}"), [1], [1], &[&registers]);
            let result = launch.map(|_| rig.download(&registers)[0]).map_err(|e| e.to_string());
            if result != Ok(words(example[3])[0]) {
                failures.push(format!(
                    "{} on {arch} gives {result:x?}, not {}",
                    example[1], example[3]
                ));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
