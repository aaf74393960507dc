package csvrow_test

import (
	"bufio"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/qpolicy/qpolicy/lang/csvrow"
)

// compareWithStandardReader checks each row of text, its line and the final error against encoding/csv. It trims the cells of
// encoding/csv first, and also checks IsMultiline.
func compareWithStandardReader(t *testing.T, text string, separator byte) {
	t.Helper()
	reader := csvrow.NewReader(bufio.NewReaderSize(strings.NewReader(text), 16), separator)
	standard := csv.NewReader(strings.NewReader(text))
	standard.Comma = rune(separator)
	standard.FieldsPerRecord = -1
	standard.TrimLeadingSpace = separator != '\t'
	for {
		actual, err := reader.ReadRow()
		expected, expectedErr := standard.Read()
		if parseErr, ok := errors.AsType[*csv.ParseError](expectedErr); ok && parseErr.StartLine != reader.Line() {
			t.Fatalf("%q: error at line %d, expected %v", text, reader.Line(), expectedErr)
		}
		if !errors.Is(expectedErr, err) {
			t.Fatalf("%q: error %v, expected %v", text, err, expectedErr)
		}
		if err != nil {
			return
		}
		isMultiline := strings.Contains(strings.Join(expected, ""), "\n")
		for i := range expected {
			expected[i] = strings.TrimSpace(expected[i])
		}
		if line, _ := standard.FieldPos(0); !slices.Equal(actual, expected) || reader.Line() != line || reader.IsMultiline() != isMultiline {
			t.Fatalf("%q: %q at line %d, expected %q at line %d", text, actual, reader.Line(), expected, line)
		}
	}
}

// listTexts returns all texts of up to maxLength characters of alphabet.
func listTexts(alphabet string, maxLength int) []string {
	texts := []string{""}
	if maxLength > 0 {
		for _, suffix := range listTexts(alphabet, maxLength-1) {
			for _, character := range alphabet {
				texts = append(texts, string(character)+suffix)
			}
		}
	}
	return texts
}

func TestReadRow_MatchesStandardReader(t *testing.T) {
	for _, text := range listTexts("a,\" \u00a0\r\n", 5) {
		compareWithStandardReader(t, text, ',')
		compareWithStandardReader(t, strings.ReplaceAll(text, ",", "\t"), '\t')
	}
}

func TestAppendCell_MatchesStandardWriter(t *testing.T) {
	for _, cell := range listTexts("\\.,\" \u00a0\r\n", 3) {
		var expected strings.Builder
		if err := csv.NewWriter(&expected).WriteAll([][]string{{"1", cell}}); err != nil {
			t.Fatal(err)
		}
		if actual := string(csvrow.AppendCell([]byte("1,"), cell)) + "\n"; actual != expected.String() {
			t.Errorf("%q, expected %q", actual, expected.String())
		}
	}
}

func TestReadRow_ReturnsInputError(t *testing.T) {
	for _, text := range []string{"a,b", "a,\"b\n"} {
		input := io.MultiReader(strings.NewReader(text), iotest.ErrReader(io.ErrUnexpectedEOF))
		if row, err := csvrow.NewReader(bufio.NewReader(input), ',').ReadRow(); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("%q: row %q and error %v", text, row, err)
		}
	}
}

func FuzzReadRow(f *testing.F) {
	f.Add("id, \"a \"\"quoted\"\"\r\nname that is longer than the buffer\",3\r\n\r\n1,2")
	f.Fuzz(func(t *testing.T, text string) { compareWithStandardReader(t, text, ',') })
}
