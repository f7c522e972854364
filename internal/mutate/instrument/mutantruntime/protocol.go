package mutantruntime

import (
	"os"
	"strconv"
	"strings"
	"sync"
)

var (
	// config holds the lines of ConfigFile. Each is a key and its values, separated by spaces.
	config []string

	logMutex   sync.Mutex
	log        *os.File
	pid        int64
	lineBuffer = make([]byte, 0, 256)
)

// readConfig returns the lines of ConfigFile before the first empty one. The rest is left from an earlier run.
func readConfig() []string {
	file, err := os.Open(ConfigFile)
	if err != nil {
		panic(err)
	}
	defer file.Close()
	var text []byte
	for size := 512; ; size *= 4 {
		chunk := make([]byte, size)
		n, err := file.Read(chunk)
		text = append(text, chunk[:n]...)
		if end := strings.Index(string(text), "\n\n"); end >= 0 {
			return strings.Split(string(text[:end]), "\n")
		}
		if err != nil {
			panic(err)
		}
	}
}

// GetStrings returns the values of key in the configuration.
func GetStrings(key string) []string {
	for _, line := range config {
		if strings.HasPrefix(line, key+" ") {
			return strings.Fields(line[len(key):])
		}
	}
	return nil
}

// GetNumbers returns the values of key as integers.
func GetNumbers(key string) (numbers []int64) {
	for _, value := range GetStrings(key) {
		number, _ := strconv.ParseInt(value, 10, 64)
		numbers = append(numbers, number)
	}
	return numbers
}

// GetNumber returns the first value of key, or 0.
func GetNumber(key string) int64 { return append(GetNumbers(key), 0)[0] }

// WriteEvent appends one line to LogFile, which subprocesses of the test binary share.
// It may be called before this package is initialized.
func WriteEvent(kind byte, value int64, text string) {
	logMutex.Lock()
	defer logMutex.Unlock()
	if log == nil {
		var err error
		if log, err = os.OpenFile(LogFile, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0600); err != nil {
			panic(err)
		}
		pid = int64(os.Getpid())
	}
	lineBuffer = strconv.AppendInt(append(lineBuffer[:0], kind, ' '), value, 10)
	if text != "" {
		lineBuffer = strconv.AppendInt(append(lineBuffer, ' '), pid, 10)
		lineBuffer = strconv.AppendQuote(append(lineBuffer, ' '), text)
	}
	if _, err := log.Write(append(lineBuffer, '\n')); err != nil {
		panic(err)
	}
}
