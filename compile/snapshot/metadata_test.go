package snapshot

import (
	"fmt"
	"testing"
	"time"
	_ "time/tzdata" // for a machine without zone files

	"github.com/qpolicy/qpolicy/lang/diag"
)

func TestLoad_ZoneOffsetFollowsCollectionTime(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	originalZone := time.Local
	time.Local = berlin
	t.Cleanup(func() { time.Local = originalZone })

	winter := time.Date(2026, time.January, 15, 12, 0, 0, 0, time.UTC).Unix()
	summer := time.Date(2026, time.July, 15, 12, 0, 0, 0, time.UTC).Unix()
	for _, test := range []struct{ reportTime, collectionTime, expectedOffset int64 }{
		{reportTime: winter, collectionTime: summer, expectedOffset: 7200},
		{reportTime: summer, collectionTime: winter, expectedOffset: 3600},
	} {
		bundle := loadDirectory(t, []*diag.File{
			diag.NewFile("pbsnodes.txt", fmt.Appendf(nil, "n1\n     state = free\n     np = 1\n     status = rectime=%d\n", test.reportTime)),
			diag.NewFile("gathered.txt", []byte(CollectionMetadata{Time: test.collectionTime}.String())),
		})
		if actual := bundle.Snapshot.ZoneOffset; actual != test.expectedOffset {
			t.Errorf("%+v: ZoneOffset is %d", test, actual)
		}
	}
}
