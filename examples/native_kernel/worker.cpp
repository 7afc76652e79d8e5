// attest run smoke --backend exec:./my_worker
#include "kernel.h"

int main() { return attest::serve({.facts = attest::cpu_facts()}, my_attention); }
