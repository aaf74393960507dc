package source

import (
	"fmt"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/lang/diag"
)

const (
	sampleQmgr    = "create queue a\nset queue a enabled = True\n"
	sampleListing = "n1\n     state = free\n     np = 8\n"
	sampleMaui    = "SERVERHOST head\nADMIN1 root\n"
)

// describeSplit splits a file with the given name and text. summary has the FileName of each part's type, with "!" if the part
// is the unchanged file, and then "-" and the location of each skip.
func describeSplit(name, text string) (summary string, skips []Skip) {
	file := diag.NewFile(name, []byte(text))
	parts, skips := Split(Input{File: file})
	var words []string
	for _, part := range parts {
		word := part.Type.FileName()
		if part.File == file {
			word += "!"
		}
		words = append(words, word)
	}
	for _, skip := range skips {
		words = append(words, "-"+skip.FormatLocation())
	}
	return strings.Join(words, " "), skips
}

func TestSplit_PartsAndSkips(t *testing.T) {
	for _, test := range []struct{ name, text, expected string }{
		{"f", sampleQmgr + "stray words\n", "server.qmgr!"},
		{"f", "$ qmgr -c 'p s'\n" + sampleQmgr, "server.qmgr!"},
		{"f", sampleListing + sampleQmgr + sampleMaui, "pbsnodes-a.txt server.qmgr maui.cfg"},
		{"f.qmgr", sampleQmgr + sampleListing, "server.qmgr pbsnodes-a.txt"},
		{"f", "Hello,\n\n" + sampleListing + "\nAny ideas?\nBob\n", "pbsnodes-a.txt -f:1 -f:7-8"},
		{"f", "$ qmgr -c 'p s'\n" + sampleQmgr + "$ df\n/dev/sda 10G\n", "server.qmgr -f:5"},
		{"f", sampleListing + "$ qmgr -c 'set queue a started = False'\n", "pbsnodes-a.txt server.qmgr"},
		{"f", "$ qmgr -c 'l q a'\nQueue a\n\tenabled = True\n", "qstat-Qf.txt"},
		{"f", "$ showconfig | grep POLICY\nBACKFILLPOLICY[0] FIRSTFIT\n", "showconfig.txt"},
		{"f", "# Maui version 3.3.1 (PID: 7)\nSIMEXITITERATION -1\n\n" + sampleMaui, "showconfig.txt maui.cfg"},
		{"f", "$ cat maui.cfg\n" + sampleMaui + "$ cat maui-private.cfg\nCLIENTCFG[AM:a] CSKEY=x\n", "maui.cfg -f:5"},
		{"f", "$ qmgr -c 'p s'\n" + sampleQmgr + "set queue a max_running = 1" + sampleListing + sampleQmgr, "server.qmgr -f:4-6"},
		{"f", "\x1b[1mQueue Max Tot Ena Str Que Run Hld Wat Trn Ext T\x1b[0m\na 0 1 yes no 1 0 0 0 0 0 E\n", "qstat-q.txt"},
		{"setup.sh", "#!/bin/sh\nqmgr <<EOF\n" + sampleQmgr + "EOF\necho done\n", "server.qmgr!"},
		{"run.sh", "#!/bin/sh\n#PBS -l nodes=1\ncat <<EOF\nERROR: no\nEOF\nqstat -f\n", "job.pbs!"},
		{"f", "#!/bin/sh\n#PBS -l nodes=1\n" + sampleQmgr + sampleMaui, "job.pbs server.qmgr maui.cfg"},
		{"f", "[\n  \"n1 np=4\",\n  \"n2 np=4\"\n]\n", "-f"},
		{"torque.cfg", sampleMaui, "-torque.cfg"},
		{"hosts.yml", "n1 np=4\n", "-hosts.yml"},
		{"README.txt", "n1 np=4\n", "-README.txt:1"},
		{"f", "A line of the file is\nn1 np=4\nand so on for each node\n", "-f"},
		{"f", "g1 ib np=8 fast\nlarge ib np=8 gpus=2\n", "nodes!"},
		{"f", sampleQmgr + "g1 ib np=8 gpus=2\n", "server.qmgr nodes"},
		{"f", sampleQmgr + "large gpus=2 np=8 ib\n", "server.qmgr nodes"},
		{"f", "n1 has np=8\n\n" + sampleListing, "pbsnodes-a.txt -f:1"},
		{"f", "With np=8 jobs wait\n\n" + sampleListing, "pbsnodes-a.txt -f:1"},
		{"f", "Wir haben np=8 gesetzt\n\n" + sampleListing, "pbsnodes-a.txt -f:1"},
		{"f", "Wir haben np=8\n\n" + sampleListing, "pbsnodes-a.txt -f:1"},
		{"f", "Tengo np=8 en el nodo\n\n" + sampleListing, "pbsnodes-a.txt -f:1"},
		{"f", "saya pakai np=8\n\n" + sampleListing, "pbsnodes-a.txt -f:1"},
		{"f", "n1 hat np=8\n\n" + sampleListing, "pbsnodes-a.txt -f:1"},
		{"f", "n1 имеет np=8\n\n" + sampleListing, "pbsnodes-a.txt -f:1"},
		{"f", "n1 np=8 にしました\n\n" + sampleListing, "pbsnodes-a.txt -f:1"},
		{"f", "n1 np=8\n\nMeillä on np=16\n" + sampleQmgr, "nodes server.qmgr -f:3"},
		{"f", "n1 np=8\n\nWij gebruiken np=16\n" + sampleQmgr, "nodes server.qmgr -f:3"},
		{"f", sampleQmgr + "master np=8 ib\nlarge np=8 ib\n", "server.qmgr nodes"},
		{"f", sampleQmgr + "$ cat nodes\nmaster np=8 ib\n", "server.qmgr nodes"},
		{"f", sampleQmgr + "Master np=8\n", "server.qmgr nodes"},
		{"f", sampleQmgr + "n1 np=8 ha\nn2 np=8 mit\n", "server.qmgr nodes"},
		{"f", "n1 np=8\n\nShould I set np=16?\n" + sampleQmgr, "nodes server.qmgr -f:3"},
		{"f", "Maybe np=16?\n\n" + sampleListing, "pbsnodes-a.txt -f:1"},
		{"run.sh", "#!/bin/sh\nexport np=4\n", "-run.sh:2"},
	} {
		if actual, _ := describeSplit(test.name, test.text); actual != test.expected {
			t.Errorf("%s %q: %q, expected %q", test.name, test.text, actual, test.expected)
		}
	}
}

func TestSplit_JoinsOnlyWrappedRowsOfShowres(t *testing.T) {
	const (
		heading = "reservations on Sat Jan  9 22:48:03\n\n" +
			"            NodeName       Type      ReservationID   JobState Task       Start    Duration            StartTime\n\n"
		row = "                  n1       User           user01.0        N/A    1   -00:00:03    00:59:59"
	)
	for _, separator := range []string{" ", "\n"} {
		text := "$ showres -n\n" + heading + row + separator + "Sat Jan  9 22:48:00\n1 nodes reserved\n"
		parts, _ := Split(Input{File: diag.NewFile("f", []byte(text))})
		if len(parts) != 1 || !strings.Contains(parts[0].File.Text, row+" Sat Jan  9 22:48:00\n") {
			t.Errorf("separator %q: %+v, expected the whole row alone on its line", separator, parts)
		}
	}
}

func TestSplit_PromptStyles(t *testing.T) {
	for _, prompt := range []string{
		"", "$ ", "# ", "% ", "+ ", "head# ", "head:~ # ", "head> ", "[root@head ~]# sudo ", "(base) [ana@head ~]$ ", "(venv) ana@head:~/x$ /usr/bin/",
		"ana@head ~ % ", "[12:00:01] ana@head $ ", "❯ ", "➜  ~ ", "└─$ ", `PS C:\Users> `, "\x1b]0;ana@head\a\x1b[01;32mana@head\x1b[00m:~$ ",
	} {
		parts, skips := Split(Input{File: diag.NewFile("f", []byte(sampleMaui+prompt+"pbsnodes -a\n"+sampleListing))})
		if len(parts) != 2 || len(skips) > 0 || strings.TrimSpace(parts[0].File.Text)+"\n" != sampleMaui || fmt.Sprint(parts[1].Commands) != "[pbsnodes -a]" {
			t.Errorf("%q: %+v, skipped %v", prompt, parts, skips)
		}
	}
}

func TestSplit_NamesUsefulCommand(t *testing.T) {
	for text, expected := range map[string]string{
		"diagnosing job priority information (partition: ALL)\nJob PRIORITY*\n": "checkjob",
		"Server Max Tot Que Run Hld Wat Trn Ext Com Status\nhead 0 1 1\n":       "print server",
		"n1                 down,offline\n":                                     "pbsnodes -a",
		"$ showstart 7\njob 7 requires 1 proc\n":                                "checkjob",
		"03/04/2024 12:00:00;Q;1.head;queue=batch\n":                            "simulate --jobs",
		"03/04/2024 12:00:00;0008;PBS_Server;Job;1.head;Job Queued\n":           "qstat -f",
	} {
		summary, skips := describeSplit("f", text)
		if err := NewUnusableInputError("f", skips); summary[0] != '-' || !strings.Contains(err.Error(), expected) {
			t.Errorf("%q: %s, %v, expected advice to use %s", text, summary, err, expected)
		}
	}
}

func TestSplit_KeepsDirectiveAboveFirstStatement(t *testing.T) {
	parts, _ := Split(Input{File: diag.NewFile("f", []byte(sampleListing+"# qpolicy: torque 6.1.3\n"+sampleQmgr))})
	if expected := "\n\n\n# qpolicy: torque 6.1.3\n" + sampleQmgr; len(parts) != 2 || !strings.HasPrefix(parts[1].File.Text, expected) {
		t.Errorf("%+v, expected a second part that starts with %q", parts, expected)
	}
}
