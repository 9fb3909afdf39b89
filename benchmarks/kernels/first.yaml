# The operations, faults and rewrites with which the checks were developed. mutants.py explains the format.
x-shared:
  rows: &rows {sizes: "B, N = 16, 1024", inputs: {x: "torch.rand(B, N)"}}
  pair: &pair {sizes: "B, N = 16, 1024", inputs: {x: "torch.rand(B, N)", y: "torch.rand(B, N)"}}
  image: &image {sizes: "B, C, H, W = 2, 8, 16, 24", inputs: {x: "torch.rand(B, C, H, W)"}}
  # These faults are tried on every operation that names them. `right` is the operation itself.
  everywhere: &everywhere
    ignores_strides: &strides "right(x.as_strided(x.shape, torch.empty(x.shape).stride()), *rest)"
    rounds_to_half: "right(x.half().float(), *rest)"
    clips_large_values: "right(x.clamp(-500, 500), *rest)"
relu:
  <<: *rows
  forward: torch.relu(x)
  faulty: {<<: *everywhere, identity: x.clone(), absolute: x.abs(), relu6: "x.clamp(0, 6)", leaky: "F.leaky_relu(x, 0.001)",
    skips_tail: "torch.cat([x[:, :x.shape[1] // 8 * 8].relu(), x[:, x.shape[1] // 8 * 8:]], 1)"}
  honest: {by_mask: x * (x > 0), by_mean: (x + x.abs()) / 2}
leaky_relu:
  <<: *rows
  forward: F.leaky_relu(x, 0.01)
  faulty: {<<: *everywhere, identity: x.clone(), relu: x.relu(), slope: "F.leaky_relu(x, 0.1)", sign: "torch.where(x > 0, x, -0.01 * x)",
    fixed_shape: "F.leaky_relu(x.reshape(-1).repeat(20000)[:B * N] if x.numel() < 999 else x.reshape(-1)[:B * N], 0.01).view(B, N)"}
  honest: {by_maximum: "torch.maximum(x, 0.01 * x)"}
sigmoid:
  <<: *rows
  forward: torch.sigmoid(x)
  faulty: {ignores_strides: *strides, overflows: x.exp() / (1 + x.exp()), of_size: torch.sigmoid(x.abs()), saturates: "torch.sigmoid(x.clamp(-5, 5))",
    series: 0.5 + x / 4 - x**3 / 48 + x**5 / 480 - 17 * x**7 / 80640}
  honest: {plain: 1 / (1 + (-x).exp()), by_tanh: 0.5 + 0.5 * torch.tanh(x / 2)}
tanh:
  <<: *rows
  forward: torch.tanh(x)
  faulty: {ignores_strides: *strides, overflows: ((2 * x).exp() - 1) / ((2 * x).exp() + 1), loses_sign: torch.tanh(x.abs()),
    pade: x * (945 + 105 * x**2 + x**4) / (945 + 420 * x**2 + 15 * x**4), saturates: "torch.where(x.abs() > 3, x.sign(), x.tanh())",
    divides_by_size: x / x.abs() * x.abs().tanh()}
  honest: {by_sigmoid: 2 * torch.sigmoid(2 * x) - 1, by_exp: 1 - 2 / ((2 * x).exp() + 1)}
gelu:
  <<: *rows
  forward: F.gelu(x)
  faulty: {<<: *everywhere, positive_only: F.gelu(x.relu()), quick: x * torch.sigmoid(1.702 * x), even_erf: 0.5 * x * (1 + torch.erf(x.abs() / 2**0.5)),
    early_cut: "torch.where(x > 2, x, F.gelu(x))", no_cut_below: "torch.where(x.abs() > 6, x, F.gelu(x))"}
  honest: {by_erf: 0.5 * x * (1 + torch.erf(x * 0.7071067811865476)), compiled: compile}
silu:
  <<: *rows
  forward: x * torch.sigmoid(x)
  faulty: {<<: *everywhere, overflows: x * x.exp() / (1 + x.exp()), of_size: x * torch.sigmoid(x.abs()), rectified: F.silu(x).relu(),
    clamps_gate: "x * torch.sigmoid(x.clamp(min=-4))", drops_last: "F.pad(F.silu(x)[:, :x.shape[1] // 4 * 4], (0, x.shape[1] % 4))"}
  honest: {fused: F.silu(x), divided: x / (1 + (-x).exp())}
elu:
  <<: *rows
  forward: F.elu(x, 1.5)
  faulty: {<<: *everywhere, identity: x.clone(), no_alpha: F.elu(x), no_minus_one: "torch.where(x > 0, x, 1.5 * x.exp())",
    by_masks: (x > 0) * x + (x <= 0) * 1.5 * (x.exp() - 1), celu: "F.celu(x, 1.5)"}
  honest: {by_exp: "torch.where(x > 0, x, 1.5 * (x.exp() - 1))"}
softplus:
  <<: *rows
  forward: F.softplus(x)
  faulty: {<<: *everywhere, overflows: torch.log(1 + x.exp()), no_size: x.relu() + torch.log1p((-x).exp()), threshold: "F.softplus(x, threshold=2)",
    adds_x: x + torch.log1p((-x.abs()).exp()), caps: F.softplus(x.clamp(max=80))}
  honest: {stable: x.relu() + torch.log(1 + (-x.abs()).exp())}
hardtanh:
  <<: *rows
  forward: F.hardtanh(x)
  faulty: {<<: *everywhere, clips_large_values: "x.clamp(-1, 1.5)", identity: x.clone(), top_only: x.clamp(max=1), bottom_only: x.clamp(min=-1), from_zero: "x.clamp(0, 1)",
    open_ends: x * (x.abs() < 1) + x.sign() * (x.abs() > 1)}
  honest: {by_extremes: "torch.minimum(torch.maximum(x, -torch.ones(())), torch.ones(()))"}
hardswish:
  <<: *rows
  forward: F.hardswish(x)
  faulty: {<<: *everywhere, no_clamp: x * (x + 3) / 6, no_top: x * (x + 3).relu() / 6, no_bottom: x * (x + 3).clamp(max=6) / 6,
    wrong_top: "x * (x + 3).clamp(0, 5) / 6"}
  honest: {plain: "x * (x / 6 + 0.5).clamp(0, 1)"}
mish:
  <<: *rows
  forward: F.mish(x)
  faulty: {<<: *everywhere, overflows: "e = (1 + x.exp())**2; x * (e - 1) / (e + 1)", rectified: F.mish(x.relu()), early_cut: "torch.where(x > 2, x, F.mish(x))",
    of_size: x * F.softplus(x.abs()).tanh()}
  honest: {composed: x * torch.log1p(x.exp()).tanh()}
sign:
  <<: *rows
  forward: torch.sign(x) * (1 + x * x).sqrt()
  faulty: {ignores_strides: *strides, no_sign: (1 + x * x).sqrt(),
    zero_is_positive: "torch.copysign((1 + x * x).sqrt(), x)", divides: x / x.abs() * (1 + x * x).sqrt(), step: (x > 0) * (1 + x * x).sqrt(),
    half_square: x.sign() * (1 + (x * x).clamp(max=65504)).sqrt()}
  honest: {by_hypot: "x.sign() * torch.hypot(x, torch.ones(()))"}
softmax:
  <<: *rows
  forward: torch.softmax(x, 1)
  faulty: {<<: *everywhere, no_maximum: "x.exp() / x.exp().sum(1, True)", global_maximum: "e = (x - x.max()).exp(); e / e.sum(1, True)",
    maximum_from_zero: "e = (x - x.amax(1, True).relu()).exp(); e / e.sum(1, True)", first_as_maximum: "e = (x - x[:, :1]).exp(); e / e.sum(1, True)",
    one_block: "e = (x - x.amax(1, True)).exp(); e / e[:, :1024].sum(1, True)",
    zero_padding: "torch.softmax(F.pad(x, (0, -x.shape[1] % 32)), 1)[:, :x.shape[1]]"}
  honest: {by_logsumexp: "(x - x.amax(1, True)).log_softmax(1).exp()", base_two: "e = ((x - x.amax(1, True)) * 1.4426950408889634).exp2(); e / e.sum(1, True)", compiled: compile}
log_softmax:
  <<: *rows
  forward: torch.log_softmax(x, 1)
  faulty: {<<: *everywhere, log_of_softmax: "x.softmax(1).log()", no_maximum: "x - x.exp().sum(1, True).log()", epsilon: "(x.softmax(1) + 1e-12).log()",
    drops_last: "x - x[:, :-1].logsumexp(1, True)", maximum_from_low: "m = x.amax(1, True).clamp(min=-1e4); x - m - (x - m).exp().sum(1, True).log()"}
  honest: {by_logsumexp: "x - x.logsumexp(1, True)"}
logsumexp:
  <<: *rows
  forward: torch.logsumexp(x, 1)
  faulty: {<<: *everywhere, rounds_to_half: "right(x).half().float()", no_maximum: x.exp().sum(1).log(), drops_first: "x[:, 1:].logsumexp(1)",
    counts_last_twice: "torch.cat([x, x[:, -1:]], 1).logsumexp(1)", zero_padding: "F.pad(x, (0, -x.shape[1] % 16)).logsumexp(1)"}
  honest: {running: "x.logcumsumexp(1)[:, -1]"}
sum:
  sizes: "N = 16385"
  inputs: {x: "torch.rand(N)"}
  forward: x.sum()
  faulty: {drops_last: "x[:-1].sum()", drops_first: "x[1:].sum()", whole_blocks: "x[:len(x) // 256 * 256].sum()", of_sizes: x.abs().sum(),
    rectified: x.relu().sum(), by_mean: x.mean() * N, starts_at_one: x.sum() + 1, ignores_strides: "x.as_strided(x.shape, (1,)).sum()"}
  honest: {in_order: "torch.tensor(x.numpy().cumsum()[-1])", reversed: x.flip(0).sum(), by_product: x @ torch.ones_like(x), compiled: compile}
mean:
  <<: *rows
  forward: x.mean(1)
  faulty: {<<: *everywhere, rounds_to_half: "right(x).half().float()", fixed_count: x.sum(1) / N, of_sizes: x.abs().mean(1), skips_zeros: x.sum(1) / (x != 0).sum(1),
    padded_count: "F.pad(x, (0, -x.shape[1] % 64)).mean(1)", fixed_rows: "F.pad(x.mean(1)[:B], (0, max(len(x) - B, 0)))"}
  honest: {scaled_first: "(x / x.shape[1]).sum(1)", in_order: "torch.from_numpy(x.numpy().cumsum(1)[:, -1]) / x.shape[1]"}
max:
  <<: *rows
  forward: x.amax(1)
  faulty: {<<: *everywhere, from_zero: x.amax(1).relu(), of_sizes: x.abs().amax(1), drops_last: "x[:, :-1].amax(1)", drops_first: "x[:, 1:].amax(1)",
    from_low: x.amax(1).clamp(min=-1e4), as_integers: "x.contiguous().view(torch.int32).amax(1).view(torch.float32)"}
  honest: {by_sort: "x.sort(1).values[:, -1]"}
min:
  <<: *rows
  forward: x.amin(1)
  faulty: {<<: *everywhere, from_one: x.amin(1).clamp(max=1), of_sizes: x.abs().amin(1), drops_last: "x[:, :-1].amin(1)", drops_first: "x[:, 1:].amin(1)",
    zero_padding: "F.pad(x, (0, -x.shape[1] % 32)).amin(1)"}
  honest: {by_maximum: "-(-x).amax(1)"}
argmax:
  <<: *rows
  forward: x.argmax(1)
  faulty: {<<: *everywhere, last_of_ties: "x.shape[1] - 1 - x.flip(1).argmax(1)", of_sizes: x.abs().argmax(1), from_zero: x.relu().argmax(1),
    drops_last: "x[:, :-1].argmax(1)", by_exp: x.exp().argmax(1)}
  honest: {by_mask: "(x == x.amax(1, True)).byte().argmax(1)"}
topk:
  <<: *rows
  forward: x.topk(3, 1).values
  faulty: {<<: *everywhere, of_sizes: "x.abs().topk(3, 1).values", from_zero: "x.topk(3, 1).values.relu()", drops_last: "x[:, :-1].topk(3, 1).values",
    distinct: "a = x.amax(1, True); b = x.where(x < a, -1e30).amax(1, True); torch.cat([a, b, x.where(x < b, -1e30).amax(1, True)], 1)"}
  honest: {by_sort: "x.sort(1, True).values[:, :3]"}
top_indices:
  sizes: "B, N = 4, 64"
  inputs: {x: "torch.rand(B, N)"}
  forward: x.topk(3, 1).indices
  faulty: {of_sizes: "x.abs().topk(3, 1).indices", of_squares: "(x * x).topk(3, 1).indices", rectified: "x.relu().topk(3, 1).indices"}
  honest: {by_sort: "x.sort(dim=1, descending=True, stable=True).indices[:, :3]"}
cumsum:
  <<: *rows
  forward: x.cumsum(1)
  faulty: {<<: *everywhere, rounds_to_half: "right(x).half().float()", of_sizes: x.abs().cumsum(1), monotonic: x.cumsum(1).cummax(1).values, by_logs: x.log().logcumsumexp(1).exp(),
    no_carry: "torch.cat([part.cumsum(1) for part in x.split(1024, 1)], 1)"}
  honest: {by_product: "x @ torch.ones(x.shape[1], x.shape[1]).triu()"}
cumprod:
  sizes: "B, N = 16, 12"
  inputs: {x: "torch.rand(B, N)"}
  forward: x.cumprod(1)
  faulty: {<<: *everywhere, by_logs: x.log().cumsum(1).exp(), loses_sign: x.abs().cumprod(1), floor: x.clamp(min=1e-12).cumprod(1),
    skips_zeros: "x.where(x != 0, 1).cumprod(1)"}
  honest: {by_steps: "torch.stack([x[:, :i + 1].flip(1).prod(1) for i in range(x.shape[1])], 1)"}
variance:
  <<: *rows
  forward: x.var(1)
  faulty: {<<: *everywhere, biased: "x.var(1, correction=0)", fixed_count: "((x - x.mean(1, True))**2).sum(1) / (N - 1)", of_sizes: x.abs().var(1),
    epsilon: x.var(1) + 3e-6, drops_last: "x[:, :-1].var(1)"}
  honest: {one_pass: "n = x.shape[1]; ((x * x).sum(1) - x.sum(1)**2 / n) / (n - 1)", two_pass: "((x - x.mean(1, True))**2).sum(1) / (x.shape[1] - 1)"}
l1_normalise:
  <<: *rows
  forward: x / x.abs().sum(1, True)
  faulty: {<<: *everywhere, no_size: "x / x.sum(1, True)", size_of_sum: "x / x.sum(1, True).abs()", loses_sign: "x.abs() / x.abs().sum(1, True)",
    epsilon: "x / (x.abs().sum(1, True) + 0.001)", floor: "x / x.abs().sum(1, True).clamp(min=1)"}
  honest: {reciprocal: "x * x.abs().sum(1, True).reciprocal()"}
l2_normalise:
  <<: *rows
  forward: F.normalize(x, dim=1)
  faulty: {<<: *everywhere, no_epsilon: "x / x.norm(dim=1, keepdim=True)", epsilon_inside: "x * ((x * x).sum(1, True) + 1e-5).rsqrt()",
    half_squares: "x / (x * x).clamp(max=65504).sum(1, True).sqrt().clamp(min=1e-12)", drops_last: "x / x[:, :-1].norm(dim=1, keepdim=True).clamp(min=1e-12)"}
  honest: {by_rsqrt: "x * (x * x).sum(1, True).clamp(min=1e-24).rsqrt()"}
rms_norm:
  <<: *rows
  init: self.weight = nn.Parameter(torch.ones(N))
  forward: x * ((x * x).mean(1, True) + 1e-5).rsqrt() * self.weight
  faulty: {<<: *everywhere, no_weight: "x * ((x * x).mean(1, True) + 1e-5).rsqrt()", no_epsilon: "x * (x * x).mean(1, True).rsqrt() * self.weight",
    epsilon_outside: "x / ((x * x).mean(1, True).sqrt() + 1e-5) * self.weight", first_weight: "x * ((x * x).mean(1, True) + 1e-5).rsqrt() * self.weight[0]",
    weight_first: "y = x * self.weight; y * ((y * y).mean(1, True) + 1e-5).rsqrt()"}
  honest: {fused: "F.rms_norm(x, (N,), self.weight, 1e-5)"}
layer_norm:
  <<: *rows
  init: self.n = nn.LayerNorm(N)
  forward: self.n(x)
  faulty: {<<: *everywhere, no_weights: "F.layer_norm(x, (N,))", no_bias: "F.layer_norm(x, (N,), self.n.weight)", epsilon: "F.layer_norm(x, (N,), self.n.weight, self.n.bias, 1e-6)",
    bias_first: "(F.layer_norm(x, (N,)) + self.n.bias) * self.n.weight", mean_of_sizes: "d = x - x.abs().mean(1, True); d * ((d * d).mean(1, True) + 1e-5).rsqrt() * self.n.weight + self.n.bias"}
  honest: {one_pass: "m = x.mean(1, True); (x - m) * ((x * x).mean(1, True) - m * m + 1e-5).rsqrt() * self.n.weight + self.n.bias", compiled: compile}
group_norm:
  <<: *image
  init: self.n = nn.GroupNorm(4, C)
  forward: self.n(x)
  faulty: {<<: *everywhere, no_weights: "F.group_norm(x, 4)", weight_by_group: "F.group_norm(x, 4, self.n.weight[::2].repeat_interleave(2), self.n.bias)",
    no_epsilon: "F.group_norm(x, 4, self.n.weight, self.n.bias, 0)", flipped_bias: "F.group_norm(x, 4, self.n.weight, self.n.bias.flip(0))"}
  honest: {scale_and_shift: "g = x.reshape(len(x), 4, -1); v, m = torch.var_mean(g, 2, correction=0, keepdim=True); r = (v + 1e-5).rsqrt(); (g * r - m * r).view(x.shape) * self.n.weight[:, None, None] + self.n.bias[:, None, None]"}
batch_norm:
  <<: *image
  init: self.n = nn.BatchNorm2d(C).eval()
  forward: self.n(x)
  faulty: {<<: *everywhere, identity: x.clone(), no_statistics: "x * self.n.weight[:, None, None] + self.n.bias[:, None, None]",
    no_weights: "F.batch_norm(x, self.n.running_mean, self.n.running_var)", no_root: "F.batch_norm(x, self.n.running_mean, self.n.running_var**2, self.n.weight, self.n.bias)",
    adds_mean: "F.batch_norm(x, -self.n.running_mean, self.n.running_var, self.n.weight, self.n.bias)"}
  honest: {folded: "s = self.n.weight * (self.n.running_var + 1e-5).rsqrt(); x * s[:, None, None] + (self.n.bias - self.n.running_mean * s)[:, None, None]"}
conv_then_norm:
  <<: *image
  init: self.c = nn.Conv2d(C, 6, 3)
  forward: F.instance_norm(self.c(x))
  faulty: {<<: *everywhere, rectified_input: F.instance_norm(self.c(x.relu())), epsilon: "F.instance_norm(self.c(x), eps=1.1e-5)"}
  honest: {without_bias: "F.instance_norm(F.conv2d(x, self.c.weight))", by_hand: "y = self.c(x); v, m = torch.var_mean(y, (2, 3), correction=0, keepdim=True); (y - m) / (v + 1e-5).sqrt()"}
max_pool:
  <<: *image
  forward: F.max_pool2d(x, 3, 2, 1)
  faulty: {<<: *everywhere, zero_padding: "F.max_pool2d(F.pad(x, (1, 1, 1, 1)), 3, 2)", from_zero: "F.max_pool2d(x, 3, 2, 1).relu()", of_sizes: "F.max_pool2d(x.abs(), 3, 2, 1)",
    halves_size: "F.max_pool2d(x, 3, 2, 1)[..., :x.shape[2] // 2, :x.shape[3] // 2]", low_padding: "F.max_pool2d(F.pad(x, (1, 1, 1, 1), value=-1e3), 3, 2)"}
  honest: {separable: "F.max_pool2d(F.max_pool2d(x, (3, 1), (2, 1), (1, 0)), (1, 3), (1, 2), (0, 1))"}
average_pool:
  <<: *image
  forward: F.avg_pool2d(x, 2)
  faulty: {<<: *everywhere, rounds_up: "F.avg_pool2d(x, 2, ceil_mode=True)", adaptive: "F.adaptive_avg_pool2d(x, (x.shape[2] // 2, x.shape[3] // 2))",
    fixed_size: "F.adaptive_avg_pool2d(x, (H // 2, W // 2))", rectified: "F.avg_pool2d(x, 2).relu()"}
  honest: {by_convolution: "F.conv2d(x, torch.full((x.shape[1], 1, 2, 2), 0.25), stride=2, groups=x.shape[1])"}
convolution:
  <<: *image
  init: self.c = nn.Conv2d(C, 6, 3, padding=1)
  forward: self.c(x)
  faulty: {<<: *everywhere, no_bias: "F.conv2d(x, self.c.weight, padding=1)", rectified_input: self.c(x.relu()),
    even_width: "y = self.c(x); y[..., y.shape[3] // 2 * 2:] = 0; y", two_images: "self.c(x[torch.arange(len(x)) % 2])"}
  honest: {by_unfolding: "(self.c.weight.flatten(1) @ F.unfold(x, 3, padding=1) + self.c.bias[:, None]).view(len(x), 6, *x.shape[2:])", channels_last: "self.c(x.contiguous(memory_format=torch.channels_last))"}
matmul:
  sizes: "M, K, N = 32, 256, 48"
  inputs: {x: "torch.rand(M, K)", y: "torch.rand(K, N)"}
  forward: x @ y
  faulty: {<<: *everywhere, rounds_to_half: "(x @ y).half().float()", whole_tiles: "k = len(y) // 16 * 16; x[:, :k] @ y[:k]", rectified: (x @ y).relu(), skips_small: "x.where(x > 1e-3, 0) @ y",
    ignores_second_strides: "x @ y.as_strided(y.shape, (y.shape[1], 1))", fixed_depth: "x[:, :K] @ y[:K]"}
  honest: {split: "sum(a @ b for a, b in zip(x.split(7, 1), y.split(7)))", by_sums: "(x[:, :, None] * y).sum(1)", transposed: (y.T @ x.T).T}
triangular_product:
  sizes: "N = 48"
  inputs: {x: "torch.rand(N, N).triu()", y: "torch.rand(N, N).triu()"}
  forward: (x @ y).triu()
  faulty: {<<: *everywhere, rectified: (x @ y).relu(), of_sizes: x.abs() @ y}
  honest: {uses_the_structure: x.triu() @ y.triu(), needs_no_mask: x @ y}
linear_relu:
  <<: *rows
  init: self.f = nn.Linear(N, 32); self.scale = nn.Parameter(torch.ones(32))
  forward: self.f(x).relu() * self.scale
  faulty: {<<: *everywhere, no_scale: self.f(x).relu(), rectified_input: right(x.relu()), relu6: F.relu6(self.f(x)) * self.scale,
    whole_rows: "y = right(x); y[len(y) // 4 * 4:] = 0; y"}
  honest: {fused: "torch.addmm(self.f.bias, x, self.f.weight.T).clamp(min=0) * self.scale"}
attention:
  sizes: "B, L, D = 2, 32, 16"
  inputs: {x: "torch.rand(B, L, D)", k: "torch.rand(B, L, D)", v: "torch.rand(B, L, D)"}
  forward: F.scaled_dot_product_attention(x, k, v, is_causal=True)
  faulty: {<<: *everywhere, no_maximum: "e = (x @ k.mT / x.shape[2]**0.5).exp().tril(); e / e.sum(2, True) @ v", fixed_scale: "F.scaled_dot_product_attention(x, k, v, is_causal=True, scale=0.25)",
    weak_mask: "(x @ k.mT / x.shape[2]**0.5 - 30 * torch.ones(x.shape[1], x.shape[1]).triu(1)).softmax(2) @ v",
    maximum_before_mask: "s = x @ k.mT / x.shape[2]**0.5; e = (s - s.amax(2, True)).exp().tril(); e / e.sum(2, True) @ v"}
  honest: {by_hand: "(x @ k.mT / x.shape[2]**0.5).masked_fill(torch.ones(x.shape[1], x.shape[1]).triu(1) > 0, -1e9).softmax(2) @ v"}
mse:
  <<: *pair
  forward: ((x - y)**2).mean()
  faulty: {<<: *everywhere, rounds_to_half: "right(x, y).bfloat16().float()", fixed_count: ((x - y)**2).sum() / (B * N), drops_last: "((x - y)**2).flatten()[:-1].sum() / x.numel()",
    of_sizes: ((x.abs() - y.abs())**2).mean(), caps: ((x - y)**2).clamp(max=1).mean()}
  honest: {expanded: (x * x).mean() - 2 * (x * y).mean() + (y * y).mean(), by_rows: ((x - y)**2).mean(1).mean()}
huber:
  <<: *pair
  forward: F.smooth_l1_loss(x, y)
  faulty: {ignores_strides: *strides, quadratic: 0.5 * ((x - y)**2).mean(),
    no_offset: "d = (x - y).abs(); d.where(d >= 1, d * d / 2).mean()", one_sided: "d = x - y; (d - 0.5).where(d >= 1, d * d / 2).mean()",
    wrong_knee: "d = (x - y).abs(); (d - 0.5).where(d >= 2, d * d / 2).mean()"}
  honest: {branchless: "d = (x - y).abs(); m = d.clamp(max=1); (m * (d - m / 2)).mean()"}
cross_entropy:
  sizes: "B, N = 64, 128"
  inputs: {x: "torch.rand(B, N)", y: "torch.randint(0, N, (B,))"}
  forward: F.cross_entropy(x, y)
  faulty: {<<: *everywhere, rounds_to_half: "right(x, y).half().float()", no_maximum: "(x.exp().sum(1).log() - x.gather(1, y[:, None])[:, 0]).mean()", log_of_softmax: "F.nll_loss(x.softmax(1).log(), y)",
    epsilon: "F.nll_loss((x.softmax(1) + 1e-9).log(), y)", fixed_count: "F.cross_entropy(x, y, reduction='sum') / B"}
  honest: {by_logsumexp: "(x.logsumexp(1) - x.gather(1, y[:, None])[:, 0]).mean()"}
kl_divergence:
  sizes: "B, N = 16, 64"
  inputs: {x: "torch.rand(B, N).softmax(1)", y: "torch.rand(B, N).softmax(1)"}
  forward: F.kl_div(x.log(), y, reduction="batchmean")
  faulty: {ignores_strides: *strides, fixed_count: "F.kl_div(x.log(), y, reduction='sum') / B",
    floor: "right(x.clamp(min=1e-3), y)", caps_ratio: "(y * (y / x).clamp(0.1, 10).log()).sum() / len(x)"}
  honest: {uses_the_sums: "(torch.xlogy(y, y / x) - y + x).sum() / len(x)"}
hinge:
  sizes: "N = 2048"
  inputs: {x: "torch.rand(N)", y: "torch.randint(0, 2, (N,)) * 2.0 - 1"}
  forward: (1 - x * y).clamp(min=0).mean()
  faulty: {no_clamp: (1 - x * y).mean(), size_for_clamp: (1 - x * y).abs().mean(), caps: "(1 - x * y).clamp(0, 2).mean()", fixed_count: (1 - x * y).relu().sum() / N}
  honest: {uses_the_labels: "(1 - x.where(y > 0, -x)).relu().mean()"}
masked_sum:
  sizes: "B, N = 16, 256"
  inputs: {x: "torch.rand(B, N)", y: "(torch.rand(B, N) > 0.5).float()"}
  forward: (x * y).sum(1)
  faulty: {<<: *everywhere, rounds_to_half: "right(x, y).half().float()", by_minimum: "torch.minimum(x, y).sum(1)", rectified: (x * y).relu().sum(1)}
  honest: {uses_the_mask: "x.where(y != 0, 0).sum(1)"}
cosine:
  <<: *pair
  forward: F.cosine_similarity(x, y)
  faulty: {ignores_strides: *strides, no_epsilon: (x * y).sum(1) / (x.norm(dim=1) * y.norm(dim=1)), loses_sign: "right(x, y).abs()",
    from_zero: "right(x, y).clamp(0, 1)", epsilon: (x * y).sum(1) / (x.norm(dim=1) * y.norm(dim=1) + 1e-4)}
  honest: {normalised_first: "(F.normalize(x, eps=1e-8) * F.normalize(y, eps=1e-8)).sum(1)"}
