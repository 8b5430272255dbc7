"""From a submitted folder to scores in nbgrader's gradebook.

`batch` leads each submission through three stages:

1. `finding` and `reading` get the notebooks out of the `submitted` files. `matching` and `mending`
   put them back in the shape of their `template`.
2. `executors` or `cluster` hand a job (`jobs`) to `running`, which drives either a `forked` kernel
   inside a `sandbox` or an `ordinary` one.
3. `verdicts` turns outputs into points and messages, and `scores` and `filing` store them.
"""
