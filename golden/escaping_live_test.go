package golden

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// fakePrograms are shell scripts that answer from the directory "live", and print special characters as errors.
// qmgr and qrun succeed only if the file "accept" exists.
var fakePrograms = map[string]string{
	"qmgr": `case $2 in "print server") exec cat live/server.qmgr;; esac
printf '%s\n' "$SPECIAL_TEXT" >&2
[ -e accept ] || exit 1
case $2 in unset*) cp plain/server.qmgr live;; *) printf '%s\n' "$2" | sed 's/= "\(.*\)"$/= \1/' >>live/server.qmgr;; esac`,
	"qrun":       `[ -e accept ] || { printf 'qrun: MSG=%s\n' "$SPECIAL_TEXT" >&2; exit 1; }`,
	"qstat":      `case $1 in -Bf) cat live/server.txt;; -Qf) cat live/queues.txt;; *) cat live/jobs.xml;; esac`,
	"pbsnodes":   `case $1 in -x) cat live/nodes.xml;; *) cat live/nodes.txt;; esac`,
	"showconfig": `printf '%s\n' "$SPECIAL_TEXT" >&2; exit 1`,
	"ps":         `:`,
}

// TestEscaping_InLogs checks the output of apply and run for a cluster whose names contain special characters.
func TestEscaping_InLogs(t *testing.T) {
	const apply, run = "apply --yes --force --allow-delete ", "run --once -v "
	for name, test := range map[string]struct {
		server          string // the site that the server holds
		acceptsCommands bool
		commands        []string
		expectedPhrases []string // show that the commands reached the code under test
	}{
		"apply": {"plain", true, []string{apply + "edited --state-dir TEXT --restart-maui COMMENT", "apply --yes --rollback --state-dir TEXT"},
			[]string{"though qmgr said: zq", "restarting Maui", "Applied, with these exceptions", "The backup is restored, with these exceptions"}},
		"apply refused":   {"plain", false, []string{apply + "edited --state-dir WORD --restart-maui COMMENT"}, []string{"did not take effect: zq", "rolled back"}},
		"restart fails":   {"plain", true, []string{apply + "edited --state-dir WORD --restart-maui FAILING"}, []string{"restarting Maui", "the rollback failed"}},
		"apply over them": {"native", false, []string{apply + "policy --state-dir WORD --restart-maui COMMENT"}, []string{"zq"}},
		"watching":        {"plain", false, []string{run + "NAMED"}, []string{"would wait", "msg=waiting", "not modelled"}},
		"starting":        {"plain", true, []string{run + "plain --start-jobs"}, []string{"msg=started", "msg=waiting"}},
		"start refused":   {"plain", false, []string{run + "plain --start-jobs"}, []string{"start failed"}},
		"run refused":     {"plain", false, []string{run + "NAMED --start-jobs --force"}, []string{"does not model"}},
	} {
		t.Run(name, func(t *testing.T) {
			directory, specialSitePath := writeEscapingFixtures(t, "\x1b[2J")
			setUp := "mkdir programs live/server_priv && cp " + test.server + "/server.qmgr " + test.server + "/maui.cfg live"
			if test.acceptsCommands {
				setUp += " && touch accept"
			}
			if printed, err := runInDirectory(directory, exec.Command("sh", "-c", setUp)); err != nil {
				t.Fatalf("%v: %s", err, printed)
			}
			for program, script := range fakePrograms {
				if err := os.WriteFile(filepath.Join(directory, "programs", program), []byte("#!/bin/sh\n"+script+"\n"), 0o755); err != nil {
					t.Fatal(err)
				}
			}
			quoted := "'" + strings.ReplaceAll(specialLines, "'", `'\''`) + "'"
			words := strings.NewReplacer("NAMED", specialSitePath, "TEXT", "state"+specialLines, "WORD", specialWord+"\x1b[2J", "COMMENT", ": "+quoted, "FAILING", "false "+quoted)
			var log string
			for _, line := range test.commands {
				args := strings.Fields(line + " --torque-home live --maui-cfg live/maui.cfg")
				for i, arg := range args {
					args[i] = words.Replace(arg)
				}
				command := exec.CommandContext(t.Context(), filepath.Join(binaryDirectory, "qpolicy"), args...)
				command.Dir = directory
				command.Env = []string{"PATH=" + directory + "/programs:/usr/bin:/bin", "SPECIAL_TEXT=" + specialLines}
				printed, _ := command.CombinedOutput() // some are meant to fail
				log += string(printed)
			}
			assertTerminalSafe(t, log)
			for _, phrase := range test.expectedPhrases {
				if !strings.Contains(log, phrase) {
					t.Errorf("the log lacks %q:\n%s", phrase, log)
				}
			}
			if _, err := os.Stat(filepath.Join(directory, "canary")); err == nil {
				t.Error("a user's text was run")
			}
		})
	}
}
