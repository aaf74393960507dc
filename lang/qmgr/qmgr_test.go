package qmgr

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/qpolicy/qpolicy/lang/diag"
)

// describeCommands formats commands on one line, with each value in angle brackets.
func describeCommands(commands []Command) string {
	var descriptions []string
	for _, command := range commands {
		words := []string{string(command.Verb), command.Object}
		for _, name := range command.Names {
			words = append(words, name.Text)
		}
		for _, attribute := range command.Attributes {
			words = append(words, fmt.Sprintf("%s%s<%s>", attribute.FullName(), attribute.Operator, attribute.Value.Text))
		}
		if command.HasVariable {
			words = append(words, "(variable)")
		}
		descriptions = append(descriptions, strings.Join(words, " "))
	}
	return strings.Join(descriptions, "; ")
}

func TestParse_Commands(t *testing.T) {
	const header = "# Set server attributes.\n"
	for _, test := range []struct {
		name, input, expected string
		isEmbedded            bool
	}{
		{name: "abbreviations", input: "c q a,b@head; s q a max_running=4 # note", expected: "create queue a b; set queue a max_running=<4>"},
		{name: "operators", input: `s s a.b += 'x y', c -= "#;"`, expected: "set server a.b+=<x y> c-=<#;>"},
		{name: "unset", input: "unset queue q a, b", expected: "unset queue q a<> b<>"},
		{name: "continuation", input: "set server \\\n a = 1", expected: "set server a=<1>"},
		{name: "wrapped by a mail client", input: "> set server a =\n> 1\nThanks", expected: "set server a=<1>", isEmbedded: true},
		{name: "prompt", input: "Max open servers: 4\nQmgr: c q a", expected: "create queue a", isEmbedded: true},
		{name: "argument", input: `sudo qmgr -c "s s a=\"b c\""`, expected: "set server a=<b c>", isEmbedded: true},
		{name: "pipe", input: "echo 'c q a' | /usr/bin/qmgr", expected: "create queue a", isEmbedded: true},
		{name: "here-document", input: "qmgr <<END\nc q a\ns s a=$B\nEND\nls", expected: "create queue a; set server a=<$B> (variable)", isEmbedded: true},
		{name: "code block", input: "set queue a b = c\n```\nc q a\n```", expected: "create queue a", isEmbedded: true},
		{name: "printed text", input: header + "set server comment = a #1\nset server comment +=  b; \"c\"", expected: `set server comment=<a #1, b; "c">`},
		{name: "printed text that was quoted later", input: header + `set server comment = "a b" # c`, expected: "set server comment=<a b>"},
	} {
		t.Run(test.name, func(t *testing.T) {
			script := Parse(diag.Decode("script", test.input))
			if actual := describeCommands(script.Commands); actual != test.expected || script.IsEmbedded != test.isEmbedded {
				t.Errorf("actual %q (embedded: %v), expected %q", actual, script.IsEmbedded, test.expected)
			}
		})
	}
}

func TestParse_SyntaxErrors(t *testing.T) {
	for _, test := range []struct{ input, source, message, fix string }{
		{input: "Set server a = 1", source: "Set", message: `"Set" is not a qmgr command`, fix: "set"},
		{input: "set qeue a b = 1", source: "qeue", message: `"qeue" is not server, queue or node`},
		{input: "create queue a, b", source: "a,", message: "a name is missing from the list"},
		{input: "create queue 1a", source: "1a", message: `the name "1a" does not begin with a letter`},
		{input: "unset server a = 1", source: "=", message: "unset takes no value"},
		{input: "set server a = b c", source: "b c", message: "a value with a space or a comma needs quotes", fix: `"b c"`},
		{input: "set server a = 1 b = 2", source: "b", message: `a comma is missing before "b"`},
		{input: "set server a = 'b", source: "set server a = 'b", message: "the command ends where a closing quote should follow"},
		{input: "qmgr -c 'c q a; c q b'", source: ";", message: "qmgr -c takes one command"},
	} {
		err := Parse(diag.Decode("script", test.input)).Commands[0].Error
		if err == nil {
			t.Errorf("%s: no error", test.input)
			continue
		}
		var fix string
		if len(err.Fix) > 0 {
			fix = err.Fix[0].Text
		}
		if err.Range.Text() != test.source || err.Message != test.message || fix != test.fix {
			t.Errorf("%s: error %q at %q with fix %q", test.input, err.Message, err.Range.Text(), fix)
		}
	}
}

// TestParseReport_ExactValues recovers attribute values from what Torque 4.2.10 prints for them.
func TestParseReport_ExactValues(t *testing.T) {
	for input, expected := range map[string]string{
		"set server comment =  lead\nset server comment +=  b \nset server comment += \nset server comment += c\n":                 "set server comment=< lead, b ,,c>",
		"set server comment = a\nset server comment += \n":                                                                         "set server comment=<a,>",
		"set server comment = \"quoted\" # y; z\n":                                                                                 `set server comment=<"quoted" # y; z>`,
		"set server comment = a\tb\xe9\r\n":                                                                                        "set server comment=<a\tb\xe9\r>",
		"set server comment = a\\\nset server nppcu = 1\n":                                                                         `set server comment=<a\>; set server nppcu=<1>`,
		"set server comment = a\n\n# b\nset server nppcu = 1\n":                                                                    "set server comment=<a\n\n# b>; set server nppcu=<1>",
		"#\n# Create and define queue q\n#\ncreate queue q\nset queue q resources_max.mem = 8mw\n#\n# Set server attributes.\n#\n": "create queue q; set queue q resources_max.mem=<8mw>",
	} {
		if actual := describeCommands(ParseReport(diag.Decode("report", input))); actual != expected {
			t.Errorf("ParseReport(%q) = %q, expected %q", input, actual, expected)
		}
	}
}

func TestRequest_Format(t *testing.T) {
	for _, test := range []struct{ value, argument, line string }{
		{value: "a@b", argument: "a@b", line: "a@b"},
		{value: "", argument: `""`, line: `""`},
		{value: "a, #b;\xe9\t", argument: "\"a, #b;\xe9\t\"", line: "\"a, #b;\xe9\t\""},
		{value: `say "x"`, argument: `'say "x"'`, line: `'say "x"'`},
		{value: "a\nb", argument: "\"a\nb\""},
		{value: `it's"x"`, argument: `it's"x"`},
		{value: `it's "x"`},
		{value: "a\x00"},
	} {
		request := Request{Verb: Set, Object: "server", Attribute: "comment", Value: test.value}
		argument, argumentErr := request.FormatArgument()
		line, lineErr := request.FormatLine()
		const prefix = "set server comment = "
		if strings.TrimPrefix(argument, prefix) != test.argument || (argumentErr != nil) != (test.argument == "") ||
			strings.TrimPrefix(line, prefix) != test.line || (lineErr != nil) != (test.line == "") {
			t.Errorf("%q: argument %q (%v), line %q (%v)", test.value, argument, argumentErr, line, lineErr)
		}
	}
	if text, err := (Request{Verb: Create, Object: "queue", Name: "a;b"}).FormatLine(); err == nil {
		t.Errorf("an invalid name was formatted as %q", text)
	}
}

func TestQuote_RoundTrips(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		expected := rapid.StringMatching(`[a ,;#=\\"\t]{1,8}`).Draw(t, "value")
		quoted, ok := Quote(expected)
		commands := Parse(diag.Decode("script", "set server comment = "+quoted)).Commands
		if !ok || len(commands) != 1 || commands[0].Attributes[0].Value.Text != expected {
			t.Fatalf("%s was parsed as %s", quoted, describeCommands(commands))
		}
	})
}
