package sheet

import (
	"errors"
	"io"
	"strings"
	"testing"
)

func TestFormulasStayTextAndNumbersStayNumbers(t *testing.T) {
	var out strings.Builder
	half := 0.5
	w := NewWriter(&out, "=head", "b")
	w.Row("=1+1", "+x", "-x", "@x", "\t=x", "＝x", "a=b", "")
	w.Row(-0.25, -3, 1e-7, &half, (*float64)(nil), nil, true, "two\nlines, \"quoted\"")
	if err := w.Flush(); err != nil {
		t.Fatal(err)
	}
	want := "\ufeff'=head,b\n'=1+1,'+x,'-x,'@x,'\t=x,'＝x,a=b,\n" +
		"-0.25,-3,0.0000001,0.5,,,true,\"two\nlines, \"\"quoted\"\"\"\n"
	if out.String() != want {
		t.Errorf("got  %q\nwant %q", out.String(), want)
	}
}

func TestFlushReportsAFailedWrite(t *testing.T) {
	reader, writer := io.Pipe()
	reader.Close()
	if err := NewWriter(writer, "a").Flush(); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}
