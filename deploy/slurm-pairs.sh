#!/bin/bash
# Measures the nodes of a Slurm allocation in pairs, and names the sick ones.
#   sbatch -N 16 --ntasks-per-node 8 --gpus-per-node 8 slurm-pairs.sh -- all_reduce_perf -b 1M -e 4G -f 4
#   sbatch -N 1024 --ntasks-per-node 8 --gpus-per-node 8 slurm-pairs.sh --rounds 3 -- \
#       gemmwatch run --suite collectives --backend cuda --no-submit
# Before the -- go options of `gemmwatch pairs`, whose report and exit status these are. After it goes
# what each task runs. The results are in pairs-JOB_ID, unless --logs says otherwise.
#SBATCH --job-name=gemmwatch-pairs
#SBATCH --exclusive
#SBATCH --no-kill
#SBATCH --time=04:00:00
set -euo pipefail

options=()
while [ $# -gt 0 ] && [ "$1" != -- ]; do
    options+=("$1")
    shift
done
if [ $# -lt 2 ] || [ -z "${SLURM_JOB_NODELIST:-}" ]; then
    echo "Usage: sbatch -N NODES --ntasks-per-node GPUS slurm-pairs.sh [OPTION...] -- COMMAND..." >&2
    exit 2
fi
shift

# The ranks of `gemmwatch run` know each other by this, also where the nodes share no home.
GEMMWATCH_RANK_KEY=$(od -An -N24 -tx1 /dev/urandom | tr -d ' \n')
export GEMMWATCH_RANK_KEY

# A step would otherwise inherit the whole job's numbers of nodes and tasks.
tasks=${SLURM_NTASKS_PER_NODE:-1}
nodes=$(scontrol show hostnames "$SLURM_JOB_NODELIST")
exec gemmwatch pairs --nodes "$nodes" --logs "pairs-$SLURM_JOB_ID" "${options[@]}" -- \
    srun --nodes=2 '--nodelist={first},{second}' --ntasks=$((2 * tasks)) --ntasks-per-node="$tasks" \
    --kill-on-bad-exit=1 "$@"
