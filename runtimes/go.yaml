format: 2
id: go
aliases: [golang]
display: Go
program: /usr/bin/go
package: golang-go
on_request: true
version: ["{program}", version]
source: main.go
extensions: [.go]
environment: ["GOROOT={prefix}", CGO_ENABLED=0, GOTOOLCHAIN=local, GOTELEMETRY=off]

apis:
  sandboxfusion: {names: [go], aliases: [golang]}
  judge0: {names: [60, 95, 106, 107], title: Go, source: main.go}
  piston: {names: [go], aliases: [golang]}

compile:
  command: [/bin/sh, /runtime/build, "{heap_mb}", main.go, "{options}"]
  executable: main
  syscalls: [program]
  mounts: ["{program}", "{prefix}/{bin,pkg,src,VERSION,go.env}", "/usr/bin/{sh,find,sed}", /bin/sh]
  # Builds the standard library once. Each program then takes only the compiler and the linker.
  prepare: [/bin/sh, /runtime/prepare]
  files:
    prepare: |
      set -e
      export HOME=/tmp GOPATH=/tmp/go GOCACHE="$PWD/cache"
      {program} list -export -f '{{if .Export}}packagefile {{.ImportPath}}={{.Export}}{{end}}' std >/tmp/packages
      sed "s|=$PWD/|=/runtime/|" /tmp/packages >packages
      find cache -type f ! -name '*-d' -delete
    build: |
      set -e
      heap_mb=$1
      shift
      {prefix}/pkg/tool/*/compile -p main -complete -dwarf=false -importcfg /runtime/packages -pack -o /tmp/main.a /runtime/limit.go "$@"
      exec {prefix}/pkg/tool/*/link -s -w -X main.judgedHeapMB=$heap_mb -importcfg /runtime/packages -buildmode=exe -o main /tmp/main.a
    # Told the memory limit, the collector keeps garbage from passing it. It does not count global variables.
    limit.go: |
      package main

      import (
        judgedBinary "encoding/binary"
        judgedOS "os"
        judgedDebug "runtime/debug"
        judgedStrconv "strconv"
      )

      var judgedHeapMB string

      func init() {
        megabytes, _ := judgedStrconv.ParseInt(judgedHeapMB, 10, 64)
        var image [4096]byte
        file, _ := judgedOS.Open("/proc/self/exe")
        file.Read(image[:])
        file.Close()
        limit := megabytes << 20
        for i, segments := 0, int(image[56]); i < segments; i++ {
          if segment := image[64+56*i:]; segment[0] == 1 && segment[4]&2 != 0 { // loaded and writable
            limit -= int64(judgedBinary.LittleEndian.Uint64(segment[40:]))
          }
        }
        if limit < megabytes<<17 {
          limit = megabytes << 17
        }
        judgedDebug.SetMemoryLimit(limit)
      }

run:
  command: [./main]
  reserved_mb: 16
  syscalls: [program]
  mounts: [/dev/urandom]

refused_allocation:
  exit_code: 2
  lines: ["fatal error:* out of memory*", "runtime: out of memory*", "runtime: goroutine stack exceeds*"]

self_test:
  input: "20 22\n"
  output: "42\n"
  source: |
    package main

    import "fmt"

    func main() {
      var a, b int
      fmt.Scan(&a, &b)
      fmt.Println(a + b)
    }
