package process

import "golang.org/x/sys/unix"

const auditArchitecture = unix.AUDIT_ARCH_X86_64

// listLegacyMetadataCalls returns the system calls that newer architectures omit.
func listLegacyMetadataCalls() map[int32]metadataCall {
	return map[int32]metadataCall{
		unix.SYS_CHMOD: pathCall, unix.SYS_CHOWN: pathCall, unix.SYS_LCHOWN: linkCall,
		unix.SYS_UTIME: pathCall, unix.SYS_UTIMES: pathCall, unix.SYS_FUTIMESAT: {hasFD: true, hasPath: true},
	}
}
