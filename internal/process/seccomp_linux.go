package process

import (
	"os"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A notification is struct seccomp_notif: a system call that waits for a response.
type notification struct {
	id           uint64
	threadID, _  uint32
	number       int32
	architecture uint32
	_            uint64
	arguments    [6]uint64
}

// A response is struct seccomp_notif_resp.
type response struct {
	id           uint64
	_            int64
	negatedErrno int32
	flags        uint32
}

// interceptSystemCalls suspends the system calls with the given numbers, in the calling thread and in the
// processes that it starts, until [serveNotifications] responds. It needs no_new_privs, and fails with
// EBUSY if an ancestor intercepts system calls already.
func interceptSystemCalls(numbers []int32) (listener *os.File, err error) {
	const (
		numberOffset, architectureOffset = 0, 4 // in struct seccomp_data

		load        = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS
		jumpIfEqual = unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K
		exit        = unix.BPF_RET | unix.BPF_K
	)
	filter := []unix.SockFilter{
		{Code: load, K: architectureOffset},
		{Code: jumpIfEqual, K: auditArchitecture, Jf: uint8(len(numbers) + 1)},
		{Code: load, K: numberOffset},
	}
	for i, number := range slices.Sorted(slices.Values(numbers)) {
		filter = append(filter, unix.SockFilter{Code: jumpIfEqual, K: uint32(number), Jt: uint8(len(numbers) - i)})
	}
	filter = append(filter, unix.SockFilter{Code: exit, K: unix.SECCOMP_RET_ALLOW}, unix.SockFilter{Code: exit, K: unix.SECCOMP_RET_USER_NOTIF})
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	// Without SPEC_ALLOW, some kernels slow a filtered process down with speculation barriers.
	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW
	fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return nil, os.NewSyscallError("seccomp", errno)
	}
	// A non-blocking file waits in the runtime's poller, and so occupies no thread.
	if err := unix.SetNonblock(int(fd), true); err != nil {
		return nil, os.NewSyscallError("fcntl", err)
	}
	return os.NewFile(fd, "seccomp-listener"), nil
}

// serveNotifications lets each intercepted call proceed if isAllowed, and fails it with EACCES
// otherwise. It closes listener and returns when the last filtered process has ended.
func serveNotifications(listener *os.File, isAllowed func(*notification) bool) {
	defer listener.Close()
	connection, err := listener.SyscallConn()
	if err != nil {
		return
	}
	_ = connection.Read(func(fd uintptr) (isDone bool) {
		for {
			// RECV ignores O_NONBLOCK.
			state := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}
			// The listener reports POLLERR if a signal interrupts the wait for its lock.
			if _, err := unix.Poll(state, 0); err == unix.EINTR || state[0].Revents&unix.POLLERR != 0 {
				continue
			}
			if state[0].Revents&unix.POLLIN == 0 {
				return state[0].Revents != 0
			}
			// Both requests fail if a signal has interrupted the call, which the kernel then restarts.
			var call notification
			if _, _, errno := unix.Syscall(unix.SYS_IOCTL, fd, unix.SECCOMP_IOCTL_NOTIF_RECV, uintptr(unsafe.Pointer(&call))); errno != 0 {
				continue
			}
			reply := response{id: call.id, negatedErrno: -int32(unix.EACCES)}
			if isAllowed(&call) {
				reply = response{id: call.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
			}
			for errno := unix.EINTR; errno == unix.EINTR; {
				_, _, errno = unix.Syscall(unix.SYS_IOCTL, fd, unix.SECCOMP_IOCTL_NOTIF_SEND, uintptr(unsafe.Pointer(&reply)))
			}
		}
	})
}
