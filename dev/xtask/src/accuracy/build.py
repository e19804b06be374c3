#!/usr/bin/env python3
"""Builds the sample.json beside this script on the first OpenCL GPU.

usage: build.py ANSWERS.jsonl [SECONDS]

It needs only Python and an OpenCL loader. After SECONDS it starts no further build.
"""

import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from ctypes import CDLL, byref, c_char_p, c_size_t, c_uint64, c_void_p, create_string_buffer
from pathlib import Path

GPU, MOST_PLATFORMS = 4, 16
NAME, DRIVER_VERSION, BUILD_LOG = 0x102B, 0x102D, 0x1183
BUILD_PROGRAM_FAILURE = -11
BATCH, SECONDS_FOR_A_BATCH = 10, 60
READY = "the device is open"


def open_device():
    cl = CDLL("libOpenCL.so.1")
    cl.clCreateContext.restype = cl.clCreateProgramWithSource.restype = c_void_p
    platforms, device = (c_void_p * MOST_PLATFORMS)(), c_void_p()
    if cl.clGetPlatformIDs(MOST_PLATFORMS, platforms, None):
        sys.exit("no OpenCL platform; OCL_ICD_VENDORS can name a driver's library")
    for platform in filter(None, platforms):
        if cl.clGetDeviceIDs(c_void_p(platform), c_uint64(GPU), 1, byref(device), None) == 0:
            return cl, device
    sys.exit("no OpenCL platform has a GPU")


def query(function, *arguments):
    size = c_size_t()
    function(*arguments, c_size_t(0), None, byref(size))
    value = create_string_buffer(size.value + 1)
    function(*arguments, size, value, None)
    return value.value.decode(errors="replace")


def work():
    """Builds the inputs on standard input, and writes a line for each."""
    cl, device = open_device()
    context = c_void_p(cl.clCreateContext(None, 1, byref(device), None, None, None))
    if not context:
        sys.exit("clCreateContext failed")
    print(READY, flush=True)
    for index, item in json.load(sys.stdin):
        # An empty string crashes some drivers.
        source = c_char_p((item["source"] or "\n").encode())
        program = c_void_p(cl.clCreateProgramWithSource(context, 1, byref(source), None, None))
        status = cl.clBuildProgram(program, 1, byref(device), item["options"].encode(), None, None)
        if status not in (0, BUILD_PROGRAM_FAILURE):
            sys.exit(f"clBuildProgram gave {status}")
        log = query(cl.clGetProgramBuildInfo, program, device, BUILD_LOG) if status else ""
        cl.clReleaseProgram(program)
        print(json.dumps({"index": index, "builds": status == 0, "log": log[:20000]}), flush=True)


def build(batch, deadline):
    """Builds in child processes, so that a crash or a hang costs one input."""
    replies = []
    while len(replies) < len(batch) and time.monotonic() < deadline:
        command = ["timeout", str(SECONDS_FOR_A_BATCH), sys.executable, __file__, "--work"]
        rest = json.dumps(batch[len(replies):])
        # CUDA's loader cuts OCL_ICD_FILENAMES short in place, but not in Python's copy of it.
        child = subprocess.run(
            command, input=rest, env=os.environ, capture_output=True, text=True, errors="replace"
        )
        lines = child.stdout.splitlines()
        # A child that never reached the compiler says nothing about the input.
        if READY not in lines:
            sys.exit(f"a child process could not open the device: {child.stderr[-200:]}")
        replies += [line for line in lines if line.startswith('{"index"')]
        if len(replies) < len(batch):
            log = f"the driver ended with {child.returncode}: {child.stderr[-200:]}"
            replies.append(json.dumps({"index": batch[len(replies)][0], "builds": False, "log": log}))
    return replies


def main(path, seconds="inf"):
    deadline = time.monotonic() + float(seconds)
    cl, device = open_device()
    fields = {"name": NAME, "driver": DRIVER_VERSION}
    facts = {key: query(cl.clGetDeviceInfo, device, code) for key, code in fields.items()}
    sample = json.loads(Path(__file__).with_name("sample.json").read_text())
    items = [(index, entry["input"]) for index, entry in enumerate(sample)]
    batches = [items[at:at + BATCH] for at in range(0, len(items), BATCH)]
    with open(path, "w") as answers, ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        print(json.dumps(facts), file=answers)
        for replies in pool.map(lambda batch: build(batch, deadline), batches):
            answers.writelines(reply + "\n" for reply in replies)
            answers.flush()


if sys.argv[1:] == ["--work"]:
    work()
elif len(sys.argv) in (2, 3):
    main(*sys.argv[1:])
else:
    sys.exit(__doc__)
