package instrument

import (
	"cmp"
	"debug/elf"
	"io"
	"slices"
	"strings"
)

// A DataLayout locates the static data of an executable. Each range is three numbers: its
// start, its end, and the maximum size of an object in it, or 0 for a variable whose pointers are not followed.
type DataLayout struct {
	// variables are the package variables that count as shared state.
	variables []uint64
	// anonymousData are the gaps between symbols.
	anonymousData []uint64
}

// statefulStandardSymbols are prefixes of the standard library's variables through which one
// test can configure another. Its other variables are caches, or belong to the runtime.
var statefulStandardSymbols = []string{
	"crypto/rand.Reader", "database/sql.drivers", "encoding/gob.nameToConcreteType", "expvar.", "flag.", "image.atomicFormats",
	"log.std", "log/slog.defaultLogger", "log/slog.logLoggerLevel", "math/rand.globalRandGenerator", "mime.mimeTypes", "net.DefaultResolver",
	"net/http.Default", "net/http.defaultServeMux", "os.Args", "os.Std", "time.Local",
}

var dataSections = []string{".noptrdata", ".data", ".bss", ".noptrbss"}

// ReadDataLayout reads the symbols of a test binary. It returns nil unless that is an ELF file with fixed
// addresses and a symbol table. isStandard reports whether an import path is in the standard library.
func ReadDataLayout(executable io.ReaderAt, isStandard func(importPath string) bool) *DataLayout {
	file, err := elf.NewFile(executable)
	if err != nil || file.Type != elf.ET_EXEC {
		return nil
	}
	symbols, _ := file.Symbols()
	symbols = slices.DeleteFunc(symbols, func(s elf.Symbol) bool {
		return s.Size == 0 || int(s.Section) >= len(file.Sections) || !slices.Contains(dataSections, file.Sections[s.Section].Name)
	})
	slices.SortFunc(symbols, func(a, b elf.Symbol) int { return cmp.Compare(a.Value, b.Value) })

	var layout DataLayout
	addGap := func(start, end, maxObjectSize uint64) {
		if start < end {
			layout.anonymousData = append(layout.anonymousData, start, end, maxObjectSize)
		}
	}
	for i, symbol := range symbols {
		section, end := file.Sections[symbol.Section], symbol.Value+symbol.Size
		if i == 0 || symbols[i-1].Section != symbol.Section {
			addGap(section.Addr, symbol.Value, symbol.Size)
		}
		if symbol.Name == "net/http.DefaultTransport" {
			// Every request changes its pool of connections, so only its replacement counts.
			layout.variables = append(layout.variables, symbol.Value, end, 0)
		} else if isSharedVariable(symbol.Name, isStandard) {
			layout.variables = append(layout.variables, symbol.Value, end, symbol.Size)
		}
		if i+1 < len(symbols) && symbols[i+1].Section == symbol.Section {
			// The linker sorts each section by size.
			addGap(end, symbols[i+1].Value, symbols[i+1].Size)
		} else {
			addGap(end, section.Addr+section.Size, section.Size)
		}
	}
	if len(layout.variables) == 0 {
		return nil
	}
	return &layout
}

func isSharedVariable(symbol string, isStandard func(importPath string) bool) bool {
	lastElement := strings.LastIndex(symbol, "/") + 1
	dot := strings.Index(symbol[lastElement:], ".")
	// The compiler's own symbols have two dots or a colon, and those of C have no dot.
	if dot <= 0 || strings.Contains(symbol, "..") || strings.Contains(symbol, ":") || strings.Contains(symbol, "/"+runtimeDir) {
		return false
	}
	return !isStandard(symbol[:lastElement+dot]) || slices.ContainsFunc(statefulStandardSymbols, func(prefix string) bool { return strings.HasPrefix(symbol, prefix) })
}
