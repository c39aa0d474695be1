#!/bin/bash
# Runs `heat-mpi` on two machines of eight GPUs. Options of `sbatch` override the lines below.
#
#   WAVESMITH_ARCH=gfx942 cargo build --release -p heat --features mpi
#   sbatch examples/heat/heat.sbatch target/release/heat-mpi --side 1024 --planes 4096 --steps 1000
#
#SBATCH --job-name=heat
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=8
#SBATCH --gpus-per-node=8
#SBATCH --time=00:10:00
set -euo pipefail

# A machine whose GPUs are missing is then an error, and not a simulator.
export WAVESMITH_DEVICE=${WAVESMITH_DEVICE:-hip}
export WAVESMITH_COMMUNICATOR_TIMEOUT=${WAVESMITH_COMMUNICATOR_TIMEOUT:-120}
# How MPI learns its ranks from Slurm. `srun --mpi=list` shows what the cluster has.
export SLURM_MPI_TYPE=${SLURM_MPI_TYPE:-pmix}

# Every task sees all GPUs of its machine, so that RCCL can use the links between them.
srun --kill-on-bad-exit "$@"
