//go:build unix && go1.24

package testruntime

import (
	"os"
	"runtime"
	"strings"
	"sync"
	"syscall"
	_ "unsafe" // for go:linkname

	"github.com/evalvet/evalvet/internal/mutate/instrument/mutantruntime"
)

// testLogger has the methods of internal/testlog.Interface, which package os calls.
type testLogger interface {
	Getenv(name string)
	Stat(path string)
	Open(path string)
	Chdir(path string)
}

// The linker installs the logger, so it also sees what package initializers and TestMain read.
var (
	inputs inputLogger
	logger testLogger = &inputs
	//go:linkname loggerPointer internal/testlog.logger
	loggerPointer = &logger
)

// These are the hooks through which package net makes its system calls. They are nil if it is not linked.
var (
	//go:linkname socketFunc net.socketFunc
	socketFunc func(family, kind, protocol int) (int, error)
	//go:linkname listenFunc net.listenFunc
	listenFunc func(fd, backlog int) error
	//go:linkname connectFunc net.connectFunc
	connectFunc func(fd int, address syscall.Sockaddr) error
)

// The kinds of event, as in package instrument.
const (
	inputsTracked  = 'T'
	variableRead   = 'e'
	pathStatted    = 's'
	pathOpened     = 'o'
	dirChanged     = 'c'
	externalAccess = 'I'
)

type input struct {
	kind byte
	name string
}

type inputLogger struct {
	mutex sync.Mutex
	// logged holds the inputs since the last snapshot or change of directory.
	logged map[input]bool
	// externalAccessCount counts started programs and network connections.
	externalAccessCount int
	// listeners holds the addresses on which this process listens. A connection to one is not external.
	listeners map[listener]bool
	tempDir   string
}

func init() {
	const probe = "EVALVET_INPUT_PROBE"
	inputs.tempDir, _ = syscall.Getenv("TMPDIR")
	// A later Go release may rename the variable that loggerPointer replaces.
	if _ = os.Getenv(probe); inputs.logged[input{variableRead, probe}] && *loggerPointer != nil {
		mutantruntime.WriteEvent(inputsTracked, 0, "")
	}
	if connectFunc != nil {
		hookNetwork()
	}
}

func (l *inputLogger) Getenv(name string) { l.log(variableRead, name) }

func (l *inputLogger) Stat(path string) { l.log(pathStatted, path) }

func (l *inputLogger) Open(path string) {
	if path == mutantruntime.LogFile || path == mutantruntime.ConfigFile {
		return
	}
	// The callers are Open, testlog.Open, and a function of package os.
	var callers [1]uintptr
	if runtime.Callers(3, callers[:]) == 1 && runtime.FuncForPC(callers[0]-1).Name() == "os.StartProcess" {
		l.logExternalAccess()
	}
	l.log(pathOpened, path)
}

func (l *inputLogger) Chdir(path string) {
	l.takeLogged()
	mutantruntime.WriteEvent(dirChanged, 0, path)
}

func (l *inputLogger) log(kind byte, name string) {
	// The temporary directory is empty at the start of each run, and its names are random.
	if rest, ok := strings.CutPrefix(name, l.tempDir); ok && l.tempDir != "" && strings.HasPrefix(rest, "/") {
		name = l.tempDir
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.logged == nil {
		l.logged = map[input]bool{}
	}
	if name != "" && !l.logged[input{kind, name}] {
		l.logged[input{kind, name}] = true
		mutantruntime.WriteEvent(kind, 0, name)
	}
}

// takeLogged returns the inputs since its last call, and the number of external accesses so far.
func (l *inputLogger) takeLogged() (logged map[input]bool, externalAccessCount int) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	logged, l.logged = l.logged, nil
	return logged, l.externalAccessCount
}

func (l *inputLogger) logExternalAccess() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.externalAccessCount++
	if l.externalAccessCount == 1 {
		mutantruntime.WriteEvent(externalAccess, 0, "")
	}
}

// A listener is a local TCP port or the path of a Unix socket.
type listener struct {
	port int
	path string
}

// toListener returns the zero listener for an address on another host.
func toListener(address syscall.Sockaddr) listener {
	switch address := address.(type) {
	case *syscall.SockaddrInet4:
		if address.Addr[0] == 127 || address.Addr == [4]byte{} {
			return listener{port: address.Port}
		}
	case *syscall.SockaddrInet6:
		if address.Addr == [16]byte{15: 1} || address.Addr == [16]byte{} {
			return listener{port: address.Port}
		}
	case *syscall.SockaddrUnix:
		return listener{path: address.Name}
	}
	return listener{}
}

func hookNetwork() {
	socket, listen, connect := socketFunc, listenFunc, connectFunc
	inputs.listeners = map[listener]bool{}
	socketFunc = func(family, kind, protocol int) (int, error) {
		const typeMask = 0xf
		// Other sockets send without connecting.
		if kind&typeMask != syscall.SOCK_STREAM {
			inputs.logExternalAccess()
		}
		return socket(family, kind, protocol)
	}
	listenFunc = func(fd, backlog int) error {
		address, _ := syscall.Getsockname(fd)
		inputs.mutex.Lock()
		inputs.listeners[toListener(address)] = toListener(address) != listener{}
		inputs.mutex.Unlock()
		return listen(fd, backlog)
	}
	connectFunc = func(fd int, address syscall.Sockaddr) error {
		inputs.mutex.Lock()
		isOwnListener := inputs.listeners[toListener(address)]
		inputs.mutex.Unlock()
		if !isOwnListener {
			inputs.logExternalAccess()
		}
		return connect(fd, address)
	}
}
