package process

import "golang.org/x/sys/unix"

const auditArchitecture = unix.AUDIT_ARCH_AARCH64

func listLegacyMetadataCalls() map[int32]metadataCall { return nil }
