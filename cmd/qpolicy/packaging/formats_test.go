package main

import "testing"

func TestRelease_FormatsVersions(t *testing.T) {
	for _, c := range []struct{ stamped, file, pack string }{
		{"v1.2.3", "1.2.3", "1.2.3"},
		{"v1.2.3+dirty", "1.2.3+dirty", "1.2.3+dirty"},
		{"v1.3.0-rc.1", "1.3.0-rc.1", "1.3.0~rc.1"},
		{"v1.2.4-0.20270104045500-0123456789ab", "1.2.4-0.20270104045500-0123456789ab", "1.2.4~0.20270104045500.0123456789ab"},
		{"(devel)", "0.0.0-devel", "0.0.0~devel"},
	} {
		r := release{version: c.stamped}
		if r.getVersionNumber() != c.file || r.formatPackageVersion() != c.pack {
			t.Errorf("%s gives %s and %s, expected %s and %s", c.stamped, r.getVersionNumber(), r.formatPackageVersion(), c.file, c.pack)
		}
	}
}
