#!/bin/bash
# Grades a class on a real one-node Slurm, with one task killed and requeued, and compares the
# gradebook with that of a single run. Slurm listens only in a network namespace of this script's own.
# Needs root on Debian. Usage: slurm.sh [PANSA]
set -euo pipefail
if [[ ${1-} != --inside ]]; then
    pansa=$(realpath "${1:-target/release/pansa}")
    apt-get update -qq
    # With this policy the packages start no service of their own.
    [[ -e /usr/sbin/policy-rc.d ]] || { printf '#!/bin/sh\nexit 101\n' | install /dev/stdin /usr/sbin/policy-rc.d; trap 'rm /usr/sbin/policy-rc.d' EXIT; }
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends iproute2 munge slurm-wlm >/dev/null
    unshare --net --pid --fork --mount-proc --kill-child "$0" --inside "$pansa"
    exit
fi
pansa=$2
work=$(mktemp -d /var/tmp/pansa-slurm.XXXXXX)
trap 'rm -rf "$work"' EXIT
chmod 755 "$work"
cd "$work"
ip link set lo up
# The resolver offers no IPv4 address at all while 127.0.0.1 is the only one.
ip address add 127.0.0.2/8 dev lo

mkdir state spool
mungekey --create --keyfile munge.key
munged --force --key-file "$work/munge.key" --socket "$work/munge.socket" \
    --pid-file "$work/munge.pid" --log-file "$work/munge.log" --seed-file "$work/munge.seed"
export SLURM_CONF=$work/slurm.conf
cat >slurm.conf <<END
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$work/munge.socket,cred_expire=10
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
SlurmctldLogFile=$work/slurmctld.log
SlurmdLogFile=$work/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=sched_interval=2
MailProg=/bin/true
NodeName=node NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 CPUs=2 RealMemory=8000
PartitionName=all Nodes=node Default=YES State=UP
END
slurmctld
slurmd -N node

wait_until() {
    for _ in $(seq 900); do
        if eval "$1"; then return; fi
        sleep 0.2
    done
    tail -n 20 ./*.log
    echo "gave up waiting until: $1" >&2
    exit 1
}

mkdir -p sum class
echo "grading.files = ['*.sh']" >sum/problem.toml
for test in 1 2 3 4 5; do echo "$test 1" >"sum/$test.in"; echo $((test + 1)) >"sum/$test.ans"; done
for student in $(seq 24); do
    # shellcheck disable=SC2016
    printf '#!/bin/sh\nsleep 0.1; read -r a b; echo $((a + b + (a > %s))) # %s\n' $((student % 6)) "$student" >"class/s$student.sh"
done

"$pansa" setup slurm class -p sum --shards 3 --out grades
./submit.sh
wait_until "[[ \$(compgen -G 'grades/shards/1/state/records/*.json' | wc -l) -ge 2 ]]"
task=$(squeue --noheader --array --name pansa-grade --format %i | grep '_1$')
scontrol requeue "$task"
echo "killed and requeued $task"
wait_until "[[ -z \$(squeue --noheader) ]]"

cat "grades/logs/slurm-$task.out"
grep -q 'REQUEUE' "grades/logs/slurm-$task.out"
grep -q '^[1-6] solutions\? judged anew' "grades/logs/slurm-$task.out"
"$pansa" grade class -p sum --out single >/dev/null
cmp grades/grades.csv single/grades.csv
echo "the requeued task went on where it stopped, and the gradebook is that of a single run"
