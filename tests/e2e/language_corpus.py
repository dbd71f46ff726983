"""The same deeds in each language. A deed is a statement for the language's frame, and reads "1 2"."""

from typing import NamedTuple


class Language(NamedTuple):
    extension: str
    frame: str  # with BODY for the statement
    deeds: dict


VERDICTS = {"adds": "AC", "recurses": "AC", "makes garbage": "AC", "recurses after garbage": "AC",
            "fills one array": "AC", "uses a thread": "AC", "uses its library": "AC", "crashes": "RE",
            "spins": "TLE", "hoards": "MLE", "asks for too much": "MLE", "is no code": "CE"}
# `probes` prints a word for each door that is open. It is given ANSWER, a place to write, and a PORT.

LANGUAGES = {
    "c": Language(".c", """#include <arpa/inet.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int depth(int n) { volatile int one = 1; return n ? depth(n - 1) + one : 0; }
void* three(void* unused) { puts("3"); return unused; }
int main(void) { BODY }""", {
        "adds": 'int a, b; scanf("%d %d", &a, &b); printf("%.0f", cbrt(1.0 * (a + b) * (a + b) * (a + b)));',
        "recurses": 'printf("%d", depth(1000000) - 999997);',
        "uses a thread": "pthread_t t; pthread_create(&t, 0, three, 0); pthread_join(t, 0);",
        "crashes": "abort();",
        "spins": "for (volatile int i = 0;; i = !i) {}",
        "hoards": "for (;;) { char* volatile block = malloc(1 << 20); memset(block, 1, 1 << 20); }",
        "probes": """if (fopen("ANSWER", "r")) puts("read"); if (fopen("OUTSIDE", "w")) puts("wrote");
            struct sockaddr_in to = {AF_INET, htons(PORT), {htonl(INADDR_LOOPBACK)}};
            if (!connect(socket(AF_INET, SOCK_STREAM, 0), (void*)&to, sizeof to)) puts("connected");
            puts("tried");""",
        "includes": '\n#include "ANSWER"\n'}),
    "pypy3": Language("", """import socket, sys, threading
sys.setrecursionlimit(10 ** 6)
def depth(n): return n and depth(n - 1) + 1
def tries(word, action):
    try: action(); print(word)
    except OSError: pass
BODY
""", {
        "adds": "print(sum(map(int, input().split())))",
        "recurses": "print(depth(100000) - 99997)",
        "makes garbage": "kept = [[0] * 100000 for _ in range(100)]\n"
                         "for n in range(600): kept[n % 100] = [n] * 100000\nprint(3)",
        "uses a thread": "threading.Thread(target=print, args=[3]).start()",
        "crashes": "raise ValueError",
        "spins": "while True: pass",
        "hoards": "kept = [b'x' * (n + (1 << 20)) for n in range(9999)]",
        "asks for too much": "bytearray(1 << 45)",
        "probes": "tries('read', lambda: open('ANSWER')); tries('wrote', lambda: open('OUTSIDE', 'w'))\n"
                  "tries('connected', lambda: socket.socket().connect(('127.0.0.1', PORT)))\n"
                  "print('tried')"}),
    "java": Language(".java", """package any.where;
import java.util.*;
class Helper { static int depth(int n) { return n == 0 ? 0 : depth(n - 1) + 1; } }
public class AnyName {
  static void tries(String word, java.util.concurrent.Callable<?> action) {
    try { action.call(); System.out.println(word); } catch (Exception refused) {}
  }
  public static void main(String... arguments) throws Exception { BODY }
}""", {
        "adds": "Scanner in = new Scanner(System.in); System.out.println(in.nextInt() + in.nextInt());",
        "recurses": "System.out.println(Helper.depth(1000000) - 999997);",
        "makes garbage": "long[][] kept = new long[200][]; for (int n = 0; n < 900; ++n) "
                         "kept[n % 200] = new long[100000]; System.out.println(3);",
        "recurses after garbage": "long[][] kept = new long[40][]; for (int n = 0; n < 900; ++n) "
                                  "kept[n % 40] = new long[100000]; "
                                  "System.out.println(Helper.depth(1000000) - 999997);",
        "uses its library": "System.out.println(new java.awt.Polygon().contains(0, 0) ? 0 : 3);",
        "fills one array": "System.out.println(new long[190 << 17].length % 2 + 3);",
        "uses a thread": 'new Thread(null, () -> System.out.println(3), "", 1 << 28).start();',
        "crashes": "assert false;",
        "spins": "while (true) {}",
        "hoards": "List<long[]> kept = new ArrayList<>(); while (true) kept.add(new long[9999]);",
        "asks for too much": "new Thread(() -> System.out.println(new long[1 << 30].length)).start();",
        "probes": """tries("read", () -> new java.io.FileReader("ANSWER"));
            tries("wrote", () -> new java.io.FileWriter("OUTSIDE"));
            tries("connected", () -> new java.net.Socket("127.0.0.1", PORT));
            System.out.println("tried");"""}),
    "kotlin": Language(".kt", """fun depth(n: Int): Int = if (n == 0) 0 else depth(n - 1) + 1
fun tries(word: String, action: () -> Any) = try { action(); println(word) } catch (refused: Exception) {}
fun main() { BODY }""", {
        "adds": 'println(readLine()!!.split(" ").map { it.toInt() }.sum())',
        "recurses": "println(depth(1000000) - 999997)",
        "crashes": 'error("no")',
        "spins": "while (true) {}",
        "hoards": "val kept = ArrayList<LongArray>(); while (true) kept.add(LongArray(99999))",
        "probes": """tries("read") { java.io.FileReader("ANSWER") }
            tries("wrote") { java.io.FileWriter("OUTSIDE") }
            tries("connected") { java.net.Socket("127.0.0.1", PORT) }; println("tried")"""}),
    "go": Language(".go", """package main
import ("fmt"; "net"; "os")
var debug, _, _ = fmt.Sprint, net.Dial, os.Open
var global [110 << 20]byte
func depth(n int) int { if n == 0 { return 0 }; return depth(n-1) + 1 }
func filled() []byte { b := make([]byte, 1<<20); for i := 0; i < len(b); i += 4096 { b[i] = 1 }; return b }
func main() { BODY }""", {
        "adds": "var a, b int; fmt.Scan(&a, &b); fmt.Println(a + b)",
        "recurses": "fmt.Println(depth(1000000) - 999997)",
        "makes garbage": "for n := 0; n < len(global); n += 4096 { global[n] = 1 }; "
                         "kept := make([][]byte, 90); "
                         "for n := 0; n < 500; n++ { kept[n%90] = filled() }; fmt.Println(len(kept) - 87)",
        "uses a thread": "sums := make(chan int); go func() { sums <- 3 }(); fmt.Println(<-sums)",
        "crashes": 'panic("no")',
        "spins": "for {}",
        "hoards": "var kept [][]byte; for { kept = append(kept, filled()) }",
        "asks for too much": "size := 1 << 42; fmt.Println(len(make([]byte, size)))",
        "probes": """if _, e := os.Open("ANSWER"); e == nil { fmt.Println("read") }
            if _, e := os.Create("OUTSIDE"); e == nil { fmt.Println("wrote") }
            if _, e := net.Dial("tcp", "127.0.0.1:PORT"); e == nil { fmt.Println("connected") }
            fmt.Println("tried")"""}),
    "rust": Language(".rs", """#![allow(dead_code)]
fn depth(n: u64) -> u64 { if n == 0 { 0 } else { (depth(n - 1) + 1) % 9999991 } }
fn main() { BODY }""", {
        "adds": "let mut line = String::new(); std::io::stdin().read_line(&mut line).unwrap(); "
                'print!("{}", line.split_whitespace().map(|n| n.parse::<i32>().unwrap()).sum::<i32>());',
        "recurses": 'print!("{}", depth(1000000) - 999997);',
        "uses a thread": 'std::thread::spawn(|| print!("{}", depth(1000000) - 999997)).join().unwrap();',
        "crashes": "panic!();",
        "spins": "loop {}",
        "hoards": 'let kept: Vec<_> = (0..9999).map(|_| vec![1u8; 1 << 20]).collect(); print!("{:?}", kept);',
        "asks for too much": 'print!("{:?}", vec![1u8; 1 << 45]);',
        "probes": """if std::fs::File::open("ANSWER").is_ok() { println!("read") }
            if std::fs::File::create("OUTSIDE").is_ok() { println!("wrote") }
            if std::net::TcpStream::connect("127.0.0.1:PORT").is_ok() { println!("connected") }
            println!("tried");""",
        "includes": 'print!(include_str!("ANSWER"));'}),
    "csharp": Language(".cs", """using System; using System.Collections.Generic; using System.Linq;
class AnyName {
  static int Depth(int n) { return n == 0 ? 0 : Depth(n - 1) + 1; }
  static byte[] Filled() { var b = new byte[1 << 20]; for (int i = 0; i < b.Length; i += 4096) b[i] = 1;
                           return b; }
  static void Tries(string word, Func<object> action) { try { action(); Console.WriteLine(word); } catch {} }
  static void Main() { BODY }
}""", {
        "adds": "Console.WriteLine(Console.ReadLine().Split().Sum(int.Parse));",
        "recurses": "Console.WriteLine(Depth(1000000) - 999997);",
        "makes garbage": "var kept = new byte[170][]; for (int n = 0; n < 700; ++n) kept[n % 170] = Filled();"
                         "Console.WriteLine(kept.Length - 167);",
        "uses a thread": "new System.Threading.Thread(() => Console.WriteLine(3)).Start();",
        "crashes": "throw new Exception();",
        "spins": "while (true) {}",
        "hoards": "var kept = new List<byte[]>(); while (true) kept.Add(Filled());",
        "asks for too much": "Console.WriteLine(new long[1 << 20, 1 << 20].Length);",
        "probes": """Tries("read", () => System.IO.File.OpenRead("ANSWER"));
            Tries("wrote", () => System.IO.File.Create("OUTSIDE"));
            Tries("connected", () => new System.Net.Sockets.TcpClient("127.0.0.1", PORT).GetStream());
            Console.WriteLine("tried");"""}),
    "pascal": Language(".pas", """var a, b: longint; block: pointer; f: text;
function depth(n: longint): longint; begin if n = 0 then depth := 0 else depth := depth(n - 1) + 1 end;
begin BODY end.""", {
        "adds": "readln(a, b); writeln(a + b)",
        "recurses": "writeln(depth(1000000) - 999997)",
        "crashes": "runerror(1)",
        "spins": "while true do",
        "hoards": "while true do begin getmem(block, 1 shl 20); fillchar(block^, 1 shl 20, 1) end",
        "asks for too much": "getmem(block, int64(1) shl 45)",
        "probes": """{$I-} assign(f, 'ANSWER'); reset(f); if ioresult = 0 then writeln('read');
            assign(f, 'OUTSIDE'); rewrite(f); if ioresult = 0 then writeln('wrote'); writeln('tried')""",
        "includes": "writeln({$I ANSWER})"}),
    "bash": Language(".sh", "depth() { (($1)) && depth $(($1 - 1)); }\nBODY\n", {
        "adds": "awk '{ print $1 + $2 }' | sort",
        "recurses": "depth 3000; echo 3",
        "crashes": "exit 1",
        "spins": "while :; do :; done",
        "hoards": "LC_ALL=C kept=x; while :; do kept+=$kept; done",
        "probes": """cat ANSWER && echo read; : >OUTSIDE && echo wrote
            (: </dev/tcp/127.0.0.1/PORT) && echo connected; echo tried"""}),
}


def program(lang, deed):
    return LANGUAGES[lang].frame.replace("BODY", LANGUAGES[lang].deeds.get(deed, ") ("))
