#!/bin/bash
# Measures a suite on a Slurm allocation and posts it, with one task for each device.
#   sbatch -N 4 --ntasks-per-node 8 --gpus-per-node 8 slurm.sh --suite collectives --backend cuda
# The arguments are those of `gemmwatch run`, and so is the exit status. The job inherits
# GEMMWATCH_URL and GEMMWATCH_TOKEN from the shell that submits it.
#SBATCH --job-name=gemmwatch
#SBATCH --exclusive
#SBATCH --time=00:30:00
set -euo pipefail

# The ranks know each other by this, also where the nodes share no home.
GEMMWATCH_RANK_KEY=$(od -An -N24 -tx1 /dev/urandom | tr -d ' \n')
export GEMMWATCH_RANK_KEY

# Each task sees all of its node's devices and picks its own, so that ranks can reach their peers.
srun --kill-on-bad-exit=0 gemmwatch run "$@"
