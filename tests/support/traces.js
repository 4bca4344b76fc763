/** Invented PyTorch profiler traces, laid out as Kineto writes them. */

const BF16 = "c10::BFloat16";
const HOST_PID = 4100;

/**
 * An argument that is a tensor, contiguous unless it has strides.
 * @param {number[]} dims
 */
export const tensor = (dims, type = BF16, strides = undefined) => ({
  dims,
  type,
  strides: strides ?? dims.map((_, i) => dims.slice(i + 1).reduce((all, size) => all * size, 1)),
});

/** A [k, n] view of a weight that is stored as [n, k]. */
export const weight = (k, n, type = BF16) => tensor([k, n], type, [1, k]);

/** An operator. An input is a tensor, a scalar or null, and `inputs` itself null without shapes. */
export const op = (name, inputs, ...children) => ({ name, inputs, children });
export const annotation = (name, inputs, ...children) => ({
  ...op(name, inputs, ...children),
  cat: "user_annotation",
});
export const step = (number, ...children) =>
  annotation(`ProfilerStep#${number}`, null, ...children);

/** A launch, and what it puts on the GPU. */
export const kernel = (us, name = "void at::native::some_kernel<4>(int, float*)", extra = {}) => ({
  name: "cudaLaunchKernel",
  work: [{ us, name, ...extra }],
});
export const graph = (...kernels) => ({
  name: "cudaGraphLaunch",
  work: kernels.flatMap(({ work }) => work),
});

export const linear = (m, n, k, us) =>
  op(
    "aten::linear",
    [tensor([1, m, k]), tensor([n, k]), null],
    op("aten::mm", [tensor([m, k]), weight(k, n)], kernel(us, "gemm_tn")),
  );

export const collective = (name, inCount, outCount, ranks, us) => ({
  ...op("record_param_comms", null, kernel(us, "ncclDevKernel_Generic(ncclDevKernelArgs)")),
  args: {
    "Collective name": name,
    "In msg nelems": inCount,
    "Out msg nelems": outCount,
    "Group size": ranks,
    dtype: "BFloat16",
  },
});

function scalarText(input) {
  if (typeof input === "boolean") {
    return input ? "True" : "False";
  }
  return typeof input === "number" ? `${input}` : "";
}

const argsOf = (inputs) =>
  inputs && {
    "Concrete Inputs": inputs.map(scalarText),
    "Input type": inputs.map((input) => input?.type ?? (input === null ? "" : "Scalar")),
    "Input Strides": inputs.map((input) => input?.strides ?? []),
    "Input Dims": inputs.map((input) => input?.dims ?? []),
  };

/** The events of calls that one thread makes in turn. `clock` carries on from call to call. */
export function eventsOf(calls, tid = HOST_PID, clock = { us: 1000, id: 0 }, externalId = 0) {
  return calls.flatMap(({ name, cat, inputs, args, children, work }) => {
    const id = ++clock.id;
    const ts = (clock.us += 1);
    const host = { ph: "X", cat: cat ?? "cpu_op", name, pid: HOST_PID, tid, ts };
    if (children) {
      const inner = eventsOf(children, tid, clock, id);
      const dur = (clock.us += 1) - ts;
      return [{ ...host, dur, args: { "External id": id, ...argsOf(inputs), ...args } }, ...inner];
    }
    clock.us += 4;
    const ids = { "External id": externalId, correlation: id };
    return [
      { ...host, cat: cat ?? "cuda_runtime", dur: 4, args: ids },
      ...work.map((piece) => ({
        ph: "X",
        cat: piece.cat ?? "kernel",
        name: piece.name,
        pid: 0,
        tid: 7,
        ts: ts + 50,
        dur: piece.us,
        args: { ...ids, device: 0, stream: 7, ...piece.args },
      })),
    ];
  });
}

export const traceOfEvents = (traceEvents, header = {}) =>
  JSON.stringify({
    schemaVersion: 1,
    deviceProperties: [{ id: 0, name: "NVIDIA H100 80GB HBM3" }],
    ...header,
    traceEvents,
  });

export const traceOf = (calls, header) => traceOfEvents(eventsOf(calls), header);
