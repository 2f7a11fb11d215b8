/* The dining philosophers of philosophers.csp, with the same states and transitions.
   Each CSP event is one step, and a fork is a flag: who holds it follows from the seats. */
#define N 10

bit taken[N];

#define FIRST (_pid == 0 -> 1 : _pid)
#define SECOND (_pid == 0 -> 0 : (_pid + 1) % N)

active [N] proctype philosopher()
{
    do
    :: d_step { true };
       d_step { !taken[FIRST] -> taken[FIRST] = 1 };
       d_step { !taken[SECOND] -> taken[SECOND] = 1 };
       taken[FIRST] = 0;
       taken[SECOND] = 0
    od
}
