package toslurm

import (
	"slices"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/lang/diag"
)

const (
	slurmOnlySite = `cluster c { server = head, targets = [slurm] }
nodes gpu { hosts = "g[1-2]", cores = 8, memory = 16GiB, gpus = 2, gpu_type = a100 }
`
	directSite = `cluster c { server = head, targets = [slurm], slurm_mapping = direct }
nodes gpu { hosts = "g[1-2]", cores = 8, memory = 16GiB, gpus = 2 }
`
)

func TestLower_SlurmOnlyKeys(t *testing.T) {
	for text, expected := range map[string][]string{
		slurmOnlySite + `queue a { max { gpus = 1 } }`: {"a:QOS=queue-a", "AccountingStorageTRES=gres/gpu", "g1:Gres=gpu:a100:2"},
		slurmOnlySite + "account p { shares = 5 }\naccount q { parent = p }\naccount r {}\nqueue a { allow { accounts = [p] } }": {
			"a:AllowAccounts=p,q", "PriorityWeightFairshare=100",
		},
		directSite + `queue a { max { walltime = 1h } }`: {
			"a:Nodes=ALL", "g1:RealMemory=16384", "!a:DefaultTime=0-01:00:00", "!EnforcePartLimits=ALL", "!GresTypes=gpu",
		},
	} {
		migration, findings := lowerText(t, text)
		words := summarizeSite(migration)
		for _, word := range expected {
			if word, isAbsent := strings.CutPrefix(word, "!"); slices.Contains(words, word) == isAbsent || len(findings) > 0 {
				t.Errorf("%s: %q is there: %v\n%q\n%v", text, word, isAbsent, words, findings)
			}
		}
	}
}

func TestLower_SlurmOnlyKeyErrors(t *testing.T) {
	for text, expected := range map[string]string{
		slurmOnlySite + "account a { parent = b }\naccount b { parent = a }":      "form a cycle",
		slurmOnlySite + "account a { members = [ann] }\nuser bob { account = a }": "user bob is not a member",
		slurmOnlySite + "account a { members = [ann] }\ngroup g { account = a }":  "group g is not a member",
		slurmOnlySite + "account default { members = [ann] }":                     "cannot have a parent or members",
		slurmOnlySite + "account a { member ann { shares = 2 } }":                 "need slurm_mapping = direct",
		slurmOnlySite + "queue q { allow { accounts = [typo] } }":                 `there is no account "typo"`,
		slurmOnlySite + "qos x {}\nqueue q { deny { qos = [x] } }":                "queue q deny.qos keeps out",
		slurmOnlySite + "queue q {}\nroute r { to = [q], max { gpus = 0 } }":      "route r max.gpus keeps out",
		directSite + "qos x {}":                                                 "as a whole or not at all",
		directSite + "queue q { max { cores = 4 } }":                            "as a whole or not at all",
		directSite + "account a {}\nuser ann { limit { jobs = 1 } }":            "member of no account",
		directSite + "account a { members = [ann], member ann { shares = 2 } }": "member ann of a",
		directSite + "account a { limit { jobs = 1 }, slurm { GrpJobs = 2 } }":  "already sets GrpJobs",
		directSite + "account a { slurm { GrpTRES = many } }":                   "is not a TRES",
		directSite + "account a { limit { walltime = 1h } }":                    "limit.walltime has no effect",
		directSite + "account a { limit { jobs = 2, soft_jobs = 1 } }":          "limit.soft_jobs has no effect",
		directSite + "account a { priority = -1 }":                              "negative",
		directSite + "queue q { runs_on = [gpu], slurm { Nodes = g1 } }":        "already sets Nodes",
	} {
		if _, findings := lowerText(t, text); !slices.ContainsFunc(findings, func(f diag.Finding) bool { return f.Severity == diag.Error && strings.Contains(f.Message, expected) }) {
			t.Errorf("%s: no error with %q in %v", text, expected, findings)
		}
	}
}
