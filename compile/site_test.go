package compile

import (
	"testing"
	"testing/fstest"
)

func TestListUnsupportedMauiStatements_PartsOfPaste(t *testing.T) {
	const (
		mauiPart = "SERVERHOST head\nADMIN1 root\nDEFERTIME {{ time }}\n"
		qmgrPart = "# Set server attributes.\nset server scheduling = True\nset server novel_attribute = 1\n"
	)
	for _, text := range []string{mauiPart + qmgrPart, qmgrPart + mauiPart} {
		site, err := Load(fstest.MapFS{"paste.txt": {Data: []byte(text)}}, "paste.txt")
		if err != nil {
			t.Fatal(err)
		}
		if actual := site.ListUnsupportedMauiStatements(); len(actual) != 1 || actual[0].Range.Text() != "DEFERTIME {{ time }}" {
			t.Errorf("%q: %+v, expected only DEFERTIME", text, actual)
		}
	}
}
