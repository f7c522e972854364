package route

type fake struct{ Route }

const testKind Kind = 99
