package gitfs

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os/exec"

	"github.com/qpolicy/qpolicy/compile/source"
)

// blobFile streams a blob from git, since it may be of any size. The git process starts at the first Read.
type blobFile struct {
	object
	command   *exec.Cmd
	content   io.ReadCloser
	bytesRead int64
}

// Read starts git at its first call, and fails if git ends before the whole blob is read.
func (b *blobFile) Read(buffer []byte) (int, error) {
	if b.content == nil {
		content, err := b.command.StdoutPipe()
		if err != nil {
			return 0, err
		}
		if err := b.command.Start(); err != nil {
			return 0, err
		}
		b.content = content
	}
	count, err := b.content.Read(buffer)
	b.bytesRead += int64(count)
	if errors.Is(err, io.EOF) && b.bytesRead < b.size {
		return count, fmt.Errorf("git cat-file returned %d of %d bytes", b.bytesRead, b.size)
	}
	return count, err
}

func (b *blobFile) Close() error {
	if b.content == nil {
		return nil
	}
	defer b.command.Wait() //nolint:errcheck // git fails with SIGPIPE after a partial read
	return b.content.Close()
}

func (b *blobFile) Stat() (fs.FileInfo, error) { return source.NewFileInfo(b.id, b.size, 0o444), nil }
