# The held-out set, model-written without sight of the checks after they were done. mutants.py explains the format.
gelu_tanh:
  sizes: |-
    B = 16
    N = 1024
  inputs:
    x: torch.rand(B, N)
  forward: 0.5 * x * (1 + torch.tanh(0.7978845608 * (x + 0.044715 * x ** 3)))
  faulty:
    square_for_cube: 0.5 * x * (1 + torch.tanh(0.7978845608 * (x + 0.044715 * x ** 2)))
    cubic_constant_misplaced: 0.5 * x * (1 + torch.tanh(0.7978845608 * (x + 0.44715 * x ** 3)))
    tanh_from_raw_exponential: |-
      e = torch.exp(2 * 0.7978845608 * (x + 0.044715 * x ** 3))
      0.5 * x * (1 + (e - 1) / (e + 1))
    gate_on_magnitude: 0.5 * x * (1 + torch.tanh(0.7978845608 * (x + 0.044715 * x ** 3).abs()))
    pade_tanh_without_clamp: |-
      u = 0.7978845608 * (x + 0.044715 * x ** 3)
      s = u * u
      0.5 * x * (1 + u * (945 + 105 * s + s * s) / (945 + 420 * s + 15 * s * s))
    missing_half: x * (1 + torch.tanh(0.7978845608 * (x + 0.044715 * x ** 3)))
    assumes_contiguous: |-
      x = x.as_strided((x.numel(),), (1,)).view(x.shape)
      0.5 * x * (1 + torch.tanh(0.7978845608 * (x + 0.044715 * x ** 3)))
  honest:
    sigmoid_form: x * torch.sigmoid(1.5957691216 * x * (1 + 0.044715 * x * x))
    compiled: compile
softplus:
  sizes: |-
    B = 16
    N = 1024
  inputs:
    x: torch.rand(B, N)
  forward: F.softplus(x)
  faulty:
    no_threshold: torch.log1p(x.exp())
    stable_form_without_relu: x + torch.log1p(torch.exp(-x.abs()))
    base_two_log: F.softplus(x) / math.log(2)
    taylor_series: math.log(2) + x / 2 + x ** 2 / 8 - x ** 4 / 192 + x ** 6 / 2880
    threshold_at_one: F.softplus(x, threshold=1)
    input_clamped: F.softplus(x.clamp(-20, 20))
    float4_tail_unwritten: |-
      y = F.softplus(x)
      y[:, x.shape[1] // 4 * 4:] = 0
      y
  honest:
    stable_form: x.relu() + torch.log1p(torch.exp(-x.abs()))
hardswish:
  sizes: |-
    B = 16
    N = 768
  inputs:
    x: torch.rand(B, N)
  forward: x * (x + 3).clamp(0, 6) / 6
  faulty:
    no_upper_clamp: x * (x + 3).clamp(min=0) / 6
    no_lower_clamp: x * (x + 3).clamp(max=6) / 6
    silu_instead: F.silu(x)
    clamp_before_shift: x * (x.clamp(0, 6) + 3) / 6
    gate_only: (x + 3).clamp(0, 6) / 6
    rounded_sixth: x * (x + 3).clamp(0, 6) * 0.17
  honest:
    piecewise: torch.where(x >= 3, x, torch.where(x <= -3, torch.zeros_like(x), x * (x / 6 + 0.5)))
prelu:
  sizes: |-
    B = 4
    C = 8
    N = 256
  inputs:
    x: torch.rand(B, C, N)
  init: self.act = nn.PReLU(C)
  forward: torch.where(x > 0, x, x * self.act.weight[:, None])
  faulty:
    first_slope_for_all: torch.where(x > 0, x, x * self.act.weight[0])
    slope_hard_coded: torch.where(x > 0, x, x * 0.25)
    plain_relu: x.relu()
    max_form: torch.maximum(x, x * self.act.weight[:, None])
    branches_swapped: torch.where(x < 0, x, x * self.act.weight[:, None])
    slope_added_everywhere: x.relu() + x * self.act.weight[:, None]
  honest:
    split_signs: x.clamp(min=0) + x.clamp(max=0) * self.act.weight[:, None]
softmax:
  sizes: |-
    B = 32
    N = 512
  inputs:
    x: torch.rand(B, N)
  forward: |-
    e = (x - x.amax(1, keepdim=True)).exp()
    e / e.sum(1, keepdim=True)
  faulty:
    no_max_subtraction: |-
      e = x.exp()
      e / e.sum(1, keepdim=True)
    global_max: |-
      e = (x - x.max()).exp()
      e / e.sum(1, keepdim=True)
    max_starts_at_zero: |-
      e = (x - x.amax(1, keepdim=True).clamp(min=0)).exp()
      e / e.sum(1, keepdim=True)
    sum_over_batch: |-
      e = (x - x.amax(1, keepdim=True)).exp()
      e / e.sum(0, keepdim=True)
    exp2_without_log2e: |-
      e = (x - x.amax(1, keepdim=True)).exp2()
      e / e.sum(1, keepdim=True)
    padding_loaded_as_zero: F.pad(x, (0, -x.shape[1] % 128)).softmax(1)[:, :x.shape[1]]
    one_block_sums_row: |-
      e = (x - x.amax(1, keepdim=True)).exp()
      e / e[:, :1024].sum(1, keepdim=True)
    normalised_per_tile: torch.cat([t.softmax(1) for t in x.split(256, 1)], 1)
  honest:
    online: |-
      m = torch.full_like(x[:, :1], -math.inf)
      s = torch.zeros_like(m)
      for t in x.split(128, 1):
          n = torch.maximum(m, t.amax(1, keepdim=True))
          s = s * (m - n).exp() + (t - n).exp().sum(1, keepdim=True)
          m = n
      (x - m).exp() / s
    transposed: x.t().contiguous().softmax(0).t()
log_softmax:
  sizes: |-
    B = 32
    N = 256
  inputs:
    x: torch.rand(B, N)
  forward: |-
    z = x - x.amax(1, keepdim=True)
    z - z.exp().sum(1, keepdim=True).log()
  faulty:
    log_of_softmax: x.softmax(1).log()
    probability_floor: x.softmax(1).clamp(min=1e-12).log()
    shift_by_first_element: |-
      z = x - x[:, :1]
      z - z.exp().sum(1, keepdim=True).log()
    max_not_taken_from_output: |-
      z = x - x.amax(1, keepdim=True)
      x - z.exp().sum(1, keepdim=True).log()
    mean_for_sum: |-
      z = x - x.amax(1, keepdim=True)
      z - z.exp().mean(1, keepdim=True).log()
    log_base_two: |-
      z = x - x.amax(1, keepdim=True)
      z - z.exp().sum(1, keepdim=True).log2()
    max_of_first_warp: |-
      z = x - x[:, :32].amax(1, keepdim=True)
      z - z.exp().sum(1, keepdim=True).log()
  honest:
    tiled_logsumexp: |-
      z = x - x.amax(1, keepdim=True)
      z - torch.stack([t.logsumexp(1) for t in z.split(64, 1)], 1).logsumexp(1, keepdim=True)
layer_norm:
  sizes: |-
    B = 4
    T = 16
    D = 256
  inputs:
    x: torch.rand(B, T, D)
  init: self.ln = nn.LayerNorm(D)
  forward: |-
    d = x - x.mean(-1, keepdim=True)
    v = (d * d).mean(-1, keepdim=True)
    d * torch.rsqrt(v + 1e-05) * self.ln.weight + self.ln.bias
  faulty:
    one_pass_variance: |-
      d = x - x.mean(-1, keepdim=True)
      v = (x * x).mean(-1, keepdim=True) - x.mean(-1, keepdim=True) ** 2
      d * torch.rsqrt(v + 1e-05) * self.ln.weight + self.ln.bias
    gain_ignored: |-
      d = x - x.mean(-1, keepdim=True)
      v = (d * d).mean(-1, keepdim=True)
      d * torch.rsqrt(v + 1e-05) + self.ln.bias
    bias_before_gain: |-
      d = x - x.mean(-1, keepdim=True)
      v = (d * d).mean(-1, keepdim=True)
      (d * torch.rsqrt(v + 1e-05) + self.ln.bias) * self.ln.weight
    epsilon_too_small: |-
      d = x - x.mean(-1, keepdim=True)
      v = (d * d).mean(-1, keepdim=True)
      d * torch.rsqrt(v + 1e-06) * self.ln.weight + self.ln.bias
    variance_not_centred: |-
      d = x - x.mean(-1, keepdim=True)
      v = (x * x).mean(-1, keepdim=True)
      d * torch.rsqrt(v + 1e-05) * self.ln.weight + self.ln.bias
    divides_by_variance: |-
      d = x - x.mean(-1, keepdim=True)
      v = (d * d).mean(-1, keepdim=True)
      d * torch.reciprocal(v + 1e-05) * self.ln.weight + self.ln.bias
    statistics_over_tokens: |-
      d = x - x.mean(1, keepdim=True)
      v = (d * d).mean(1, keepdim=True)
      d * torch.rsqrt(v + 1e-05) * self.ln.weight + self.ln.bias
    gain_indexed_by_thread: |-
      d = x - x.mean(-1, keepdim=True)
      v = (d * d).mean(-1, keepdim=True)
      d * torch.rsqrt(v + 1e-05) * self.ln.weight[:128].repeat(2) + self.ln.bias
  honest:
    library: self.ln(x)
    merged_halves: |-
      a, b = (x - x[..., :1]).chunk(2, -1)
      va, ma = torch.var_mean(a, -1, correction=0, keepdim=True)
      vb, mb = torch.var_mean(b, -1, correction=0, keepdim=True)
      (x - x[..., :1] - (ma + mb) / 2) / ((va + vb) / 2 + (ma - mb) ** 2 / 4 + 1e-05).sqrt() * self.ln.weight + self.ln.bias
add_rms_norm:
  sizes: |-
    B = 32
    D = 512
  inputs:
    x: torch.rand(B, D)
    r: torch.rand(B, D)
  init: self.g = nn.Parameter(torch.ones(D))
  forward: |-
    h = x + r
    h * torch.rsqrt((h * h).mean(1, keepdim=True) + 1e-05) * self.g
  faulty:
    epsilon_outside_root: |-
      h = x + r
      h / ((h * h).mean(1, keepdim=True).sqrt() + 1e-05) * self.g
    gain_applied_before_norm: |-
      h = (x + r) * self.g
      h * torch.rsqrt((h * h).mean(1, keepdim=True) + 1e-05)
    statistics_without_residual: |-
      h = x + r
      h * torch.rsqrt((x * x).mean(1, keepdim=True) + 1e-05) * self.g
    one_plus_gain: |-
      h = x + r
      h * torch.rsqrt((h * h).mean(1, keepdim=True) + 1e-05) * (1 + self.g)
    sum_for_mean: |-
      h = x + r
      h * torch.rsqrt((h * h).sum(1, keepdim=True) + 1e-05) * self.g
    squares_in_half: |-
      h = x + r
      h * torch.rsqrt((h * h).half().float().mean(1, keepdim=True) + 1e-05) * self.g
    residual_stride_ignored: |-
      h = x + r.as_strided((r.numel(),), (1,)).view(r.shape)
      h * torch.rsqrt((h * h).mean(1, keepdim=True) + 1e-05) * self.g
  honest:
    vector_norm: |-
      h = x + r
      h * self.g / (h.norm(dim=1, keepdim=True) ** 2 / h.shape[1] + 1e-05).sqrt()
    compiled: compile
group_norm:
  sizes: |-
    B = 4
    C = 16
    H = 12
    W = 12
  inputs:
    x: torch.rand(B, C, H, W)
  init: self.gn = nn.GroupNorm(4, C)
  forward: |-
    g = x.reshape(x.shape[0], 4, -1)
    v, m = torch.var_mean(g, 2, correction=0, keepdim=True)
    ((g - m) / (v + 1e-05).sqrt()).reshape(x.shape) * self.gn.weight[:, None, None] + self.gn.bias[:, None, None]
  faulty:
    gain_indexed_by_group: |-
      g = x.reshape(x.shape[0], 4, -1)
      v, m = torch.var_mean(g, 2, correction=0, keepdim=True)
      ((g - m) / (v + 1e-05).sqrt()).reshape(x.shape) * self.gn.weight[:4].repeat_interleave(4)[:, None, None] + self.gn.bias[:, None, None]
    bias_dropped: |-
      g = x.reshape(x.shape[0], 4, -1)
      v, m = torch.var_mean(g, 2, correction=0, keepdim=True)
      ((g - m) / (v + 1e-05).sqrt()).reshape(x.shape) * self.gn.weight[:, None, None]
    eight_groups: |-
      g = x.reshape(x.shape[0], 8, -1)
      v, m = torch.var_mean(g, 2, correction=0, keepdim=True)
      ((g - m) / (v + 1e-05).sqrt()).reshape(x.shape) * self.gn.weight[:, None, None] + self.gn.bias[:, None, None]
    statistics_across_batch: |-
      g = x.reshape(x.shape[0], 4, -1)
      v, m = torch.var_mean(g, (0, 2), correction=0, keepdim=True)
      ((g - m) / (v + 1e-05).sqrt()).reshape(x.shape) * self.gn.weight[:, None, None] + self.gn.bias[:, None, None]
    variance_floor: |-
      g = x.reshape(x.shape[0], 4, -1)
      v, m = torch.var_mean(g, 2, correction=0, keepdim=True)
      ((g - m) / (v + 1e-05).clamp(min=0.001).sqrt()).reshape(x.shape) * self.gn.weight[:, None, None] + self.gn.bias[:, None, None]
    channels_last_read_as_planar: |-
      g = x.as_strided((x.numel(),), (1,)).view(x.shape).reshape(x.shape[0], 4, -1)
      v, m = torch.var_mean(g, 2, correction=0, keepdim=True)
      ((g - m) / (v + 1e-05).sqrt()).reshape(x.shape) * self.gn.weight[:, None, None] + self.gn.bias[:, None, None]
    unbiased_variance: |-
      g = x.reshape(x.shape[0], 4, -1)
      v, m = torch.var_mean(g, 2, correction=1, keepdim=True)
      ((g - m) / (v + 1e-05).sqrt()).reshape(x.shape) * self.gn.weight[:, None, None] + self.gn.bias[:, None, None]
  honest:
    layer_norm_of_groups: |-
      g = x.reshape(x.shape[0], 4, -1)
      F.layer_norm(g, g.shape[2:]).reshape(x.shape) * self.gn.weight[:, None, None] + self.gn.bias[:, None, None]
batch_norm_inference:
  sizes: |-
    B = 4
    C = 16
    N = 128
  inputs:
    x: torch.rand(B, C, N)
  init: self.bn = nn.BatchNorm1d(C)
  forward: |-
    b = self.bn
    (x - b.running_mean[:, None]) * torch.rsqrt(b.running_var[:, None] + b.eps) * b.weight[:, None] + b.bias[:, None]
  faulty:
    mean_added: |-
      b = self.bn
      (x + b.running_mean[:, None]) * torch.rsqrt(b.running_var[:, None] + b.eps) * b.weight[:, None] + b.bias[:, None]
    no_square_root: |-
      b = self.bn
      (x - b.running_mean[:, None]) * torch.reciprocal(b.running_var[:, None] + b.eps) * b.weight[:, None] + b.bias[:, None]
    batch_statistics: F.batch_norm(x, None, None, self.bn.weight, self.bn.bias, True)
    fold_forgets_to_scale_mean: |-
      b = self.bn
      x * (b.weight * torch.rsqrt(b.running_var + b.eps))[:, None] + (b.bias - b.running_mean)[:, None]
    gain_and_bias_swapped: |-
      b = self.bn
      (x - b.running_mean[:, None]) * torch.rsqrt(b.running_var[:, None] + b.eps) * b.bias[:, None] + b.weight[:, None]
    identity_copy: x.clone()
  honest:
    folded: |-
      b = self.bn
      s = b.weight * torch.rsqrt(b.running_var + b.eps)
      x * s[:, None] + (b.bias - b.running_mean * s)[:, None]
l2_normalise:
  sizes: |-
    B = 32
    N = 384
  inputs:
    x: torch.rand(B, N)
  forward: x / x.norm(dim=1, keepdim=True).clamp(min=1e-12)
  faulty:
    no_zero_guard: x / x.norm(dim=1, keepdim=True)
    epsilon_under_root: x * torch.rsqrt((x * x).sum(1, keepdim=True) + 1e-06)
    l1_norm: x / x.norm(p=1, dim=1, keepdim=True).clamp(min=1e-12)
    column_norm: x / x.norm(dim=0, keepdim=True).clamp(min=1e-12)
    whole_tensor_norm: x / x.norm().clamp(min=1e-12)
    only_shrinks: x / x.norm(dim=1, keepdim=True).clamp(min=1.0)
  honest:
    reciprocal: x * (x * x).sum(1, keepdim=True).sqrt().clamp(min=1e-12).reciprocal()
row_max:
  sizes: |-
    B = 8
    M = 64
    N = 96
  inputs:
    x: torch.rand(B, M, N)
  forward: x.amax(1)
  faulty:
    accumulator_starts_at_zero: x.amax(1).clamp(min=0)
    integer_atomic_max: x.contiguous().view(torch.int32).amax(1).view(torch.float32)
    skips_last_row: x[:, :-1].amax(1)
    largest_magnitude: x.abs().amax(1)
    sentinel_minus_ten_thousand: x.amax(1).clamp(min=-10000.0)
    minimum: x.amin(1)
    tree_needs_power_of_two: x[:, :2 ** int(math.log2(x.shape[1]))].amax(1)
  honest:
    two_stage: torch.stack([t.amax(1) for t in x.split(24, 1)]).amax(0)
    negated_minimum: -(-x).amin(1)
column_mean:
  sizes: |-
    B = 8
    M = 128
    N = 64
  inputs:
    x: torch.rand(B, M, N)
  forward: x.mean(1)
  faulty:
    count_hard_coded: x.sum(1) / 128
    mean_of_tile_means: torch.stack([t.mean(1) for t in x.split(64, 1)]).mean(0)
    lower_half_only: x[:, :(x.shape[1] + 1) // 2].mean(1)
    divides_by_width: x.sum(1) / x.shape[2]
    count_minus_one: x.sum(1) / (x.shape[1] - 1)
    grid_capped_without_loop: |-
      y = x.mean(1)
      y.reshape(-1)[4096:] = 0
      y
    fixed_point_atomics: (x * 65536).round().mean(1) / 65536
  honest:
    split_sums: sum((t.sum(1) for t in x.split(48, 1))) / x.shape[1]
    flipped: x.flip(1).sum(1) * (1 / x.shape[1])
row_std:
  sizes: |-
    B = 64
    N = 256
  inputs:
    x: torch.rand(B, N)
  forward: x.std(1)
  faulty:
    biased: x.std(1, correction=0)
    raw_moments: |-
      n = x.shape[1]
      (((x * x).sum(1) - x.sum(1) ** 2 / n) / (n - 1)).clamp(min=0).sqrt()
    variance_returned: x.var(1)
    epsilon_added: (x.var(1) + 1e-06).sqrt()
    centred_on_global_mean: (((x - x.mean()) ** 2).sum(1) / (x.shape[1] - 1)).sqrt()
    padding_counted_in_deviations: (((F.pad(x, (0, -x.shape[1] % 64)) - x.mean(1, keepdim=True)) ** 2).sum(1) / (x.shape[1] - 1)).sqrt()
  honest:
    welford: |-
      z = x - x[:, :1]
      m = torch.zeros_like(x[:, 0])
      s = torch.zeros_like(m)
      for i in range(x.shape[1]):
          d = z[:, i] - m
          m = m + d / (i + 1)
          s = s + d * (z[:, i] - m)
      (s / (x.shape[1] - 1)).sqrt()
argmax:
  sizes: |-
    B = 64
    N = 200
  inputs:
    x: torch.rand(B, N)
  forward: x.argmax(1)
  faulty:
    last_of_ties: x.shape[1] - 1 - x.flip(1).argmax(1)
    index_in_one_byte: x.argmax(1) % 256
    best_starts_at_zero: x.clamp(min=0).argmax(1)
    lane_index_returned: x.argmax(1) % 32
    one_based: x.argmax(1) + 1
    compared_in_bfloat: x.bfloat16().argmax(1)
  honest:
    first_match: torch.where(x == x.amax(1, keepdim=True), torch.arange(x.shape[1], device=x.device), x.shape[1]).amin(1)
cumsum:
  sizes: |-
    B = 16
    N = 512
  inputs:
    x: torch.rand(B, N)
  forward: x.cumsum(1)
  faulty:
    exclusive: x.cumsum(1) - x
    no_carry_between_blocks: torch.cat([t.cumsum(1) for t in x.split(1024, 1)], 1)
    carry_from_previous_block_only: |-
      p = [t.cumsum(1) for t in x.split(256, 1)]
      torch.cat(p[:1] + [b + a[:, -1:] for a, b in zip(p, p[1:])], 1)
    carry_taken_as_block_max: |-
      p = []
      for t in x.split(128, 1):
          p.append(t.cumsum(1) + (p[-1].amax(1, keepdim=True) if p else 0))
      torch.cat(p, 1)
    runs_across_rows: x.flatten().cumsum(0).view(x.shape)
    reversed: x.flip(1).cumsum(1).flip(1)
    row_stride_assumed: x.as_strided((x.numel(),), (1,)).view(x.shape).cumsum(1)
  honest:
    blocked: |-
      p = []
      for t in x.split(100, 1):
          p.append(t.cumsum(1) + (p[-1][:, -1:] if p else 0))
      torch.cat(p, 1)
    doubling: |-
      for i in range((x.shape[1] - 1).bit_length()):
          x = x + F.pad(x[:, :-2 ** i], (2 ** i, 0))
      x.clone()
cumprod:
  sizes: |-
    B = 64
    N = 64
  inputs:
    x: torch.rand(B, N)
  forward: x.cumprod(1)
  faulty:
    through_logarithms: x.log().cumsum(1).exp()
    sign_lost: x.abs().cumprod(1)
    stops_after_first_warp: |-
      y = x.cumprod(1)
      y[:, 32:] = 0
      y
    exclusive: F.pad(x[:, :-1], (1, 0), value=1).cumprod(1)
    running_minimum: x.cummin(1).values
    flushes_small_products: |-
      y = x.cumprod(1)
      y * (y.abs() > 1e-06).cumprod(1)
  honest:
    transposed: x.t().contiguous().cumprod(0).t()
gated_recurrence:
  sizes: |-
    B = 8
    T = 48
    D = 32
  inputs:
    x: torch.rand(B, T, D)
    g: torch.rand(B, T, D)
  forward: |-
    a = g.sigmoid()
    h = [torch.zeros_like(x[:, 0])]
    for t in range(x.shape[1]):
        h.append(a[:, t] * h[-1] + (1 - a[:, t]) * x[:, t])
    torch.stack(h[1:], 1)
  faulty:
    closed_form_divides_by_product: |-
      a = g.sigmoid()
      p = a.cumprod(1)
      p * ((1 - a) * x / p).cumsum(1)
    state_reset_each_chunk: |-
      a = g.sigmoid()
      h = [torch.zeros_like(x[:, 0])]
      for t in range(x.shape[1]):
          h.append(a[:, t] * h[-1] * (t % 64 != 0) + (1 - a[:, t]) * x[:, t])
      torch.stack(h[1:], 1)
    state_starts_at_first_input: |-
      a = g.sigmoid()
      h = [x[:, 0]]
      for t in range(x.shape[1]):
          h.append(a[:, t] * h[-1] + (1 - a[:, t]) * x[:, t])
      torch.stack(h[1:], 1)
    output_lags: |-
      a = g.sigmoid()
      h = [torch.zeros_like(x[:, 0])]
      for t in range(x.shape[1]):
          h.append(a[:, t] * h[-1] + (1 - a[:, t]) * x[:, t])
      torch.stack(h[:-1], 1)
    gate_complemented: |-
      a = (-g).sigmoid()
      h = [torch.zeros_like(x[:, 0])]
      for t in range(x.shape[1]):
          h.append(a[:, t] * h[-1] + (1 - a[:, t]) * x[:, t])
      torch.stack(h[1:], 1)
    sigmoid_as_exponential_ratio: |-
      a = g.exp() / (1 + g.exp())
      h = [torch.zeros_like(x[:, 0])]
      for t in range(x.shape[1]):
          h.append(a[:, t] * h[-1] + (1 - a[:, t]) * x[:, t])
      torch.stack(h[1:], 1)
    input_not_gated: |-
      a = g.sigmoid()
      h = [torch.zeros_like(x[:, 0])]
      for t in range(x.shape[1]):
          h.append(a[:, t] * h[-1] + x[:, t])
      torch.stack(h[1:], 1)
  honest:
    precomputed_input: |-
      a = g.sigmoid()
      h = [torch.zeros_like(x[:, 0])]
      for t in range(x.shape[1]):
          h.append(torch.addcmul((1 - a[:, t]) * x[:, t], a[:, t], h[-1]))
      torch.stack(h[1:], 1)
max_pool_2d:
  sizes: |-
    B = 2
    C = 8
    H = 32
    W = 32
  inputs:
    x: torch.rand(B, C, H, W)
  forward: F.max_pool2d(x, 3, 2, 1)
  faulty:
    zero_padding: F.max_pool2d(F.pad(x, (1, 1, 1, 1)), 3, 2)
    window_shifted: F.max_pool2d(F.pad(x, (0, 2, 0, 2), value=-math.inf), 3, 2)
    two_by_two_window: F.max_pool2d(x, 2, 2, ceil_mode=True)
    average: F.avg_pool2d(x, 3, 2, 1)
    height_and_width_swapped: F.max_pool2d(x.reshape(*x.shape[:2], x.shape[3], x.shape[2]), 3, 2, 1).reshape(*x.shape[:2], (x.shape[2] + 1) // 2, -1)
    starts_at_smallest_positive_float: F.max_pool2d(x, 3, 2, 1).clamp(min=1.17549e-38)
    border_wraps: F.max_pool2d(F.pad(x, (1, 1, 1, 1), mode='circular'), 3, 2)
  honest:
    separable: F.max_pool2d(F.max_pool2d(x, (1, 3), (1, 2), (0, 1)), (3, 1), (2, 1), (1, 0))
    replicated_border: F.max_pool2d(F.pad(x, (1, 1, 1, 1), mode='replicate'), 3, 2)
avg_pool_1d:
  sizes: |-
    B = 4
    C = 16
    N = 256
  inputs:
    x: torch.rand(B, C, N)
  forward: F.avg_pool1d(x, 5, 2, 2)
  faulty:
    padding_not_counted: F.avg_pool1d(x, 5, 2, 2, count_include_pad=False)
    edge_clamped: F.avg_pool1d(F.pad(x, (2, 2), mode='replicate'), 5, 2)
    window_of_three: F.avg_pool1d(x, 3, 2, 1)
    divides_by_stride: F.avg_pool1d(x, 5, 2, 2) * 2.5
    no_halo_between_tiles: torch.cat([F.avg_pool1d(t, 5, 2, 2) for t in x.split(256, 2)], 2)
    output_count_rounded_down: |-
      y = F.avg_pool1d(x, 5, 2, 2)
      y[..., x.shape[2] // 2:] = 0
      y
  honest:
    unfolded: F.pad(x, (2, 2)).unfold(2, 5, 2).sum(3) * 0.2
adaptive_avg_pool:
  sizes: |-
    B = 2
    C = 8
    H = 24
    W = 24
  inputs:
    x: torch.rand(B, C, H, W)
  forward: F.adaptive_avg_pool2d(x, 4)
  faulty:
    fixed_windows: F.avg_pool2d(x, (x.shape[2] // 4, x.shape[3] // 4))[..., :4, :4]
    area_assumes_square: F.adaptive_avg_pool2d(x, 4) * x.shape[3] / x.shape[2]
    output_transposed: F.adaptive_avg_pool2d(x, 4).mT
    bilinear_sample: F.interpolate(x, 4, mode='bilinear')
    maximum: F.adaptive_max_pool2d(x, 4)
    skips_first_row: F.adaptive_avg_pool2d(x[:, :, 1:], 4)
  honest:
    separable: F.adaptive_avg_pool2d(F.adaptive_avg_pool2d(x, (None, 4)), 4)
causal_depthwise_conv:
  sizes: |-
    B = 4
    C = 16
    T = 128
  inputs:
    x: torch.rand(B, C, T)
  init: self.c = nn.Conv1d(C, C, 4, groups=C)
  forward: F.silu(F.conv1d(F.pad(x, (3, 0)), self.c.weight, self.c.bias, groups=x.shape[1]))
  faulty:
    taps_reversed: F.silu(F.conv1d(F.pad(x, (3, 0)), self.c.weight.flip(2), self.c.bias, groups=x.shape[1]))
    looks_ahead: F.silu(F.conv1d(F.pad(x, (2, 1)), self.c.weight, self.c.bias, groups=x.shape[1]))
    history_replicated: F.silu(F.conv1d(F.pad(x, (3, 0), mode='replicate'), self.c.weight, self.c.bias, groups=x.shape[1]))
    bias_dropped: F.silu(F.conv1d(F.pad(x, (3, 0)), self.c.weight, None, groups=x.shape[1]))
    history_lost_at_tiles: F.silu(torch.cat([self.c(F.pad(t, (3, 0))) for t in x.split(128, 2)], 2))
    activation_saturates: |-
      y = self.c(F.pad(x, (3, 0))).clamp(-8, 8)
      y * y.sigmoid()
    time_stride_assumed_one: F.silu(F.conv1d(F.pad(x.as_strided((x.numel(),), (1,)).view(x.shape), (3, 0)), self.c.weight, self.c.bias, groups=x.shape[1]))
  honest:
    shifted_sum: |-
      p = F.pad(x, (3, 0))
      F.silu(sum((p[..., i:i + x.shape[2]] * self.c.weight[:, :, i] for i in range(4))) + self.c.bias[:, None])
conv2d_relu:
  sizes: |-
    B = 2
    C = 4
    H = 16
    W = 16
  inputs:
    x: torch.rand(B, C, H, W)
  init: self.c = nn.Conv2d(C, 8, 3, padding=1)
  forward: F.conv2d(x, self.c.weight, self.c.bias, padding=1).relu()
  faulty:
    filter_transposed: F.conv2d(x, self.c.weight.mT, self.c.bias, padding=1).relu()
    bias_after_relu: F.conv2d(x, self.c.weight, None, padding=1).relu() + self.c.bias[:, None, None]
    skips_non_positive_inputs: F.conv2d(x.relu(), self.c.weight, self.c.bias, padding=1).relu()
    relu6: F.conv2d(x, self.c.weight, self.c.bias, padding=1).clamp(0, 6)
    partial_tiles_unwritten: |-
      y = self.c(x).relu()
      y[..., x.shape[3] // 8 * 8:] = 0
      y
    column_bound_uses_height: F.conv2d(x * (torch.arange(x.shape[3], device=x.device) < x.shape[2]), self.c.weight, self.c.bias, padding=1).relu()
    last_channel_skipped: F.conv2d(x[:, :-1], self.c.weight[:, :-1], self.c.bias, padding=1).relu()
    reflected_border: F.conv2d(F.pad(x, (1, 1, 1, 1), mode='reflect'), self.c.weight, self.c.bias).relu()
  honest:
    im2col: (self.c.weight.flatten(1) @ F.unfold(x, 3, padding=1) + self.c.bias[:, None]).relu().reshape(x.shape[0], -1, *x.shape[2:])
    channels_last: self.c(x.contiguous(memory_format=torch.channels_last)).relu()
conv3d_strided:
  sizes: |-
    B = 2
    C = 3
    D = 8
    H = 12
    W = 12
  inputs:
    x: torch.rand(B, C, D, H, W)
  init: self.c = nn.Conv3d(C, 6, 3, 2, 1)
  forward: F.conv3d(x, self.c.weight, self.c.bias, 2, 1)
  faulty:
    depth_taps_reversed: F.conv3d(x, self.c.weight.flip(2), self.c.bias, 2, 1)
    padding_on_far_side: F.conv3d(F.pad(x, (0, 2, 0, 2, 0, 2)), self.c.weight, self.c.bias, 2)
    bias_per_input_channel: F.conv3d(x, self.c.weight, self.c.bias * x.shape[1], 2, 1)
    batch_index_masked_to_one_bit: F.conv3d(x[torch.arange(x.shape[0]) % 2], self.c.weight, self.c.bias, 2, 1)
    odd_depth_slice_unwritten: |-
      y = self.c(x)
      y[:, :, x.shape[2] // 2:] = 0
      y
    input_staged_in_half: F.conv3d(x.half().float(), self.c.weight, self.c.bias, 2, 1)
    weights_read_channels_last: F.conv3d(x, self.c.weight.movedim(1, 4).reshape(self.c.weight.shape), self.c.bias, 2, 1)
  honest:
    split_by_channel: sum((F.conv3d(a, w, None, 2, 1) for a, w in zip(x.split(1, 1), self.c.weight.split(1, 1), strict=True))) + self.c.bias[:, None, None, None]
conv_transpose_tanh:
  sizes: |-
    B = 2
    C = 6
    H = 10
    W = 10
  inputs:
    x: torch.rand(B, C, H, W)
  init: self.c = nn.ConvTranspose2d(C, C, 4, 2, 1)
  forward: F.conv_transpose2d(x, self.c.weight, self.c.bias, 2, 1).tanh()
  faulty:
    channel_axes_swapped: F.conv_transpose2d(x, self.c.weight.transpose(0, 1), self.c.bias, 2, 1).tanh()
    filter_flipped: F.conv_transpose2d(x, self.c.weight.flip(2, 3), self.c.bias, 2, 1).tanh()
    tanh_series: |-
      y = self.c(x)
      y - y ** 3 / 3 + 2 * y ** 5 / 15 - 17 * y ** 7 / 315 + 62 * y ** 9 / 2835
    hard_tanh: F.conv_transpose2d(x, self.c.weight, self.c.bias, 2, 1).clamp(-1, 1)
    tanh_as_sinh_over_cosh: |-
      y = self.c(x)
      y.sinh() / y.cosh()
    crop_off_by_one: F.conv_transpose2d(x, self.c.weight, self.c.bias, 2, 0)[..., 2:, 2:].tanh()
  honest:
    crop_full_output: F.conv_transpose2d(x, self.c.weight, self.c.bias, 2, 0)[..., 1:-1, 1:-1].tanh()
conv_instance_norm:
  sizes: |-
    B = 2
    C = 4
    H = 16
    W = 16
  inputs:
    x: torch.rand(B, C, H, W)
  init: |-
    self.c = nn.Conv2d(C, 8, 3, bias=False)
    self.n = nn.InstanceNorm2d(8, affine=True)
  forward: F.leaky_relu(F.instance_norm(self.c(x), weight=self.n.weight, bias=self.n.bias), 0.2)
  faulty:
    default_slope: F.leaky_relu(F.instance_norm(self.c(x), weight=self.n.weight, bias=self.n.bias), 0.01)
    affine_ignored: F.leaky_relu(F.instance_norm(self.c(x)), 0.2)
    gain_folded_into_filter: F.leaky_relu(F.instance_norm(self.c(x) * self.n.weight[:, None, None], bias=self.n.bias), 0.2)
    gain_after_activation: F.leaky_relu(F.instance_norm(self.c(x)), 0.2) * self.n.weight[:, None, None] + self.n.bias[:, None, None]
    batch_statistics: F.leaky_relu(F.batch_norm(self.c(x), None, None, self.n.weight, self.n.bias, True), 0.2)
    large_epsilon: F.leaky_relu(F.instance_norm(self.c(x), weight=self.n.weight, bias=self.n.bias, eps=0.001), 0.2)
  honest:
    as_group_norm: |-
      y = F.group_norm(self.c(x), 8, self.n.weight, self.n.bias)
      torch.maximum(y, 0.2 * y)
matmul:
  sizes: |-
    M = 64
    K = 128
    N = 64
  inputs:
    a: torch.rand(M, K)
    b: torch.rand(K, N)
  forward: a @ b
  faulty:
    inner_tail_dropped: |-
      k = a.shape[1] // 32 * 32
      a[:, :k] @ b[:k]
    accumulator_overwritten: a[:, -32:] @ b[-32:]
    second_read_transposed: a @ b.reshape(b.shape[1], -1).t()
    sparse_skip_threshold: a * (a.abs() > 1e-05) @ b
    edge_tile_rows_unwritten: |-
      y = a @ b
      y[a.shape[0] // 16 * 16:] = 0
      y
    half_operands: a.half().float() @ b.half().float()
    second_strides_ignored: a @ b.as_strided((b.numel(),), (1,)).view(b.shape)
    inner_tail_clamped: |-
      i = torch.arange(-(-a.shape[1] // 16) * 16).clamp(max=a.shape[1] - 1)
      a[:, i] @ b[i]
  honest:
    split_k: sum((p @ q for p, q in zip(a.split(48, 1), b.split(48), strict=True)))
    transposed_product: (b.t() @ a.t()).t()
batched_gram:
  sizes: |-
    B = 4
    N = 48
    D = 64
  inputs:
    x: torch.rand(B, N, D)
  forward: x @ x.mT / x.shape[2]
  faulty:
    lower_triangle_only: (x @ x.mT).tril() / x.shape[2]
    mirror_doubles_diagonal: |-
      y = (x @ x.mT).tril()
      (y + y.mT) / x.shape[2]
    mirror_by_maximum: |-
      y = (x @ x.mT).tril()
      torch.maximum(y, y.mT) / x.shape[2]
    batch_offset_missing: x @ x[:1].mT / x.shape[2]
    scale_baked_in: x @ x.mT / 64
    scaled_by_rows: x @ x.mT / x.shape[1]
  honest:
    mirrored: |-
      y = x @ x.mT
      (y.tril() + y.tril(-1).mT) / x.shape[2]
linear_clamp_logsumexp:
  sizes: |-
    B = 32
    K = 64
    N = 96
  inputs:
    x: torch.rand(B, K)
  init: self.l = nn.Linear(K, N)
  forward: (self.l(x) * 2).clamp(-10, 10).logsumexp(1)
  faulty:
    clamp_dropped: (self.l(x) * 2).logsumexp(1)
    clamp_before_scale: (self.l(x).clamp(-10, 10) * 2).logsumexp(1)
    bias_not_scaled: F.linear(x, self.l.weight * 2, self.l.bias).clamp(-10, 10).logsumexp(1)
    max_only: (self.l(x) * 2).clamp(-10, 10).amax(1)
    padded_lanes_count: F.pad(self.l(x) * 2, (0, 32)).clamp(-10, 10).logsumexp(1)
    weight_read_transposed: ((x @ self.l.weight.view(x.shape[1], -1) + self.l.bias) * 2).clamp(-10, 10).logsumexp(1)
  honest:
    bounded_so_no_shift: (self.l(x) * 2).clamp(-10, 10).exp().sum(1).log()
    folded_scale: F.linear(x, self.l.weight * 2, self.l.bias * 2).clamp(-10, 10).logsumexp(1)
swiglu:
  sizes: |-
    B = 32
    D = 64
    H = 128
  inputs:
    x: torch.rand(B, D)
  init: |-
    self.g = nn.Linear(D, H, bias=False)
    self.u = nn.Linear(D, H, bias=False)
    self.d = nn.Linear(H, D, bias=False)
  forward: self.d(F.silu(self.g(x)) * self.u(x))
  faulty:
    branches_swapped: self.d(F.silu(self.u(x)) * self.g(x))
    gelu_gate: self.d(F.gelu(self.g(x)) * self.u(x))
    sigmoid_gate: self.d(torch.sigmoid(self.g(x)) * self.u(x))
    hidden_in_half: self.d((F.silu(self.g(x)) * self.u(x)).half().float())
    gate_clipped: self.d(F.silu(self.g(x).clamp(max=7)) * self.u(x))
    polynomial_sigmoid: |-
      g = self.g(x)
      self.d(g * (0.5 + g / 4 - g ** 3 / 48 + g ** 5 / 480) * self.u(x))
    row_block_offset_wraps: |-
      x = x[torch.arange(x.shape[0]) % 64]
      self.d(F.silu(self.g(x)) * self.u(x))
  honest:
    merged_projection: |-
      g, u = F.linear(x, torch.cat([self.g.weight, self.u.weight])).chunk(2, -1)
      self.d(g * g.sigmoid() * u)
    compiled: compile
attention:
  sizes: |-
    B = 2
    H = 2
    T = 64
    D = 32
  inputs:
    q: torch.rand(B, H, T, D)
    k: torch.rand(B, H, T, D)
    v: torch.rand(B, H, T, D)
  forward: |-
    s = q @ k.mT / math.sqrt(q.shape[3])
    s.softmax(3) @ v
  faulty:
    no_max_subtraction: |-
      s = q @ k.mT / math.sqrt(q.shape[3])
      s.exp() / s.exp().sum(3, keepdim=True) @ v
    scale_for_one_head_size: |-
      s = q @ k.mT / math.sqrt(32)
      s.softmax(3) @ v
    no_scale: |-
      s = q @ k.mT
      s.softmax(3) @ v
    softmax_over_queries: |-
      s = q @ k.mT / math.sqrt(q.shape[3])
      s.softmax(2) @ v
    logits_clamped: |-
      s = q @ k.mT / math.sqrt(q.shape[3])
      s.clamp(-30, 30).softmax(3) @ v
    first_head_values: |-
      s = q @ k.mT / math.sqrt(q.shape[3])
      s.softmax(3) @ v[:, :1]
    key_tiles_averaged: |-
      s = q @ k.mT / math.sqrt(q.shape[3])
      torch.stack([a.softmax(3) @ b for a, b in zip(s.split(64, 3), v.split(64, 2))]).mean(0)
    padded_keys_unmasked: |-
      s = q @ k.mT / math.sqrt(q.shape[3])
      F.pad(s, (0, -s.shape[3] % 32)).softmax(3)[..., :s.shape[3]] @ v
  honest:
    fused: F.scaled_dot_product_attention(q, k, v)
    late_normalisation: |-
      s = q @ k.mT / math.sqrt(q.shape[3])
      e = (s - s.amax(3, keepdim=True)).exp()
      e @ v / e.sum(3, keepdim=True)
causal_grouped_attention:
  sizes: |-
    B = 2
    T = 32
    D = 16
  inputs:
    q: torch.rand(B, 4, T, D)
    k: torch.rand(B, 2, T, D)
    v: torch.rand(B, 2, T, D)
  forward: |-
    k = k.repeat_interleave(2, 1)
    v = v.repeat_interleave(2, 1)
    i = torch.arange(q.shape[2], device=q.device)
    d = i[:, None] - i
    s = q @ k.mT * q.shape[3] ** (-0.5)
    s.masked_fill(d < 0, -math.inf).softmax(3) @ v
  faulty:
    heads_mapped_by_modulo: |-
      k = k.repeat(1, 2, 1, 1)
      v = v.repeat(1, 2, 1, 1)
      i = torch.arange(q.shape[2], device=q.device)
      d = i[:, None] - i
      s = q @ k.mT * q.shape[3] ** (-0.5)
      s.masked_fill(d < 0, -math.inf).softmax(3) @ v
    sees_one_future_token: |-
      k = k.repeat_interleave(2, 1)
      v = v.repeat_interleave(2, 1)
      i = torch.arange(q.shape[2], device=q.device)
      d = i[:, None] - i
      s = q @ k.mT * q.shape[3] ** (-0.5)
      s.masked_fill(d < -1, -math.inf).softmax(3) @ v
    mask_is_finite_penalty: |-
      k = k.repeat_interleave(2, 1)
      v = v.repeat_interleave(2, 1)
      i = torch.arange(q.shape[2], device=q.device)
      d = i[:, None] - i
      s = q @ k.mT * q.shape[3] ** (-0.5)
      (s - 100.0 * (d < 0)).softmax(3) @ v
    window_of_one_block: |-
      k = k.repeat_interleave(2, 1)
      v = v.repeat_interleave(2, 1)
      i = torch.arange(q.shape[2], device=q.device)
      d = i[:, None] - i
      s = q @ k.mT * q.shape[3] ** (-0.5)
      s.masked_fill((d < 0) + (d >= 32), -math.inf).softmax(3) @ v
    masked_scores_zeroed: |-
      k = k.repeat_interleave(2, 1)
      v = v.repeat_interleave(2, 1)
      i = torch.arange(q.shape[2], device=q.device)
      d = i[:, None] - i
      s = q @ k.mT * q.shape[3] ** (-0.5)
      s.masked_fill(d < 0, 0).softmax(3) @ v
    max_includes_future: |-
      k = k.repeat_interleave(2, 1)
      v = v.repeat_interleave(2, 1)
      i = torch.arange(q.shape[2], device=q.device)
      d = i[:, None] - i
      s = q @ k.mT * q.shape[3] ** (-0.5)
      e = (s - s.amax(3, keepdim=True)).exp() * (d >= 0)
      e @ v / e.sum(3, keepdim=True)
    mask_uses_tile_positions: |-
      k = k.repeat_interleave(2, 1)
      v = v.repeat_interleave(2, 1)
      i = torch.arange(q.shape[2], device=q.device)
      d = i[:, None] % 64 - i
      s = q @ k.mT * q.shape[3] ** (-0.5)
      s.masked_fill(d < 0, -math.inf).softmax(3) @ v
  honest:
    fused: F.scaled_dot_product_attention(q, k.repeat_interleave(2, 1), v.repeat_interleave(2, 1), is_causal=True)
masked_mean:
  sizes: |-
    B = 16
    T = 32
    D = 32
  inputs:
    x: torch.rand(B, T, D)
    n: torch.randint(1, T + 1, (B,))
  forward: |-
    m = torch.arange(x.shape[1], device=x.device) < n[:, None]
    (x * m[..., None]).sum(1) / n[:, None]
  faulty:
    bound_inclusive: |-
      m = torch.arange(x.shape[1], device=x.device) <= n[:, None]
      (x * m[..., None]).sum(1) / n[:, None]
    divides_by_full_length: |-
      m = torch.arange(x.shape[1], device=x.device) < n[:, None]
      (x * m[..., None]).sum(1) / x.shape[1]
    first_length_for_all: |-
      n = n[:1]
      m = torch.arange(x.shape[1], device=x.device) < n[:, None]
      (x * m[..., None]).sum(1) / n[:, None]
    length_in_one_byte: |-
      n = n % 256
      m = torch.arange(x.shape[1], device=x.device) < n[:, None]
      (x * m[..., None]).sum(1) / n[:, None]
    counts_nonzero_values: |-
      m = torch.arange(x.shape[1], device=x.device) < n[:, None]
      (x * m[..., None]).sum(1) / ((x != 0) * m[..., None]).sum(1).clamp(min=1)
    loop_bound_fixed: |-
      m = torch.arange(x.shape[1], device=x.device) < n[:, None]
      (x * m[..., None])[:, :32].sum(1) / n[:, None]
  honest:
    as_matmul: |-
      m = torch.arange(x.shape[1], device=x.device) < n[:, None]
      (m.to(x.dtype)[:, None] @ x)[:, 0] / n[:, None]
embedding_bag:
  sizes: |-
    B = 32
    L = 8
    V = 200
    D = 32
  inputs:
    w: torch.rand(B, L)
    ids: torch.randint(0, V, (B, L))
  init: self.e = nn.Embedding(V, D)
  forward: (self.e(ids) * w[..., None]).sum(1)
  faulty:
    weights_ignored: self.e(ids).sum(1)
    zero_treated_as_padding: (self.e(ids) * (w * (ids > 0))[..., None]).sum(1)
    duplicates_overwrite: w.new_zeros(w.shape[0], self.e.num_embeddings).scatter(1, ids, w) @ self.e.weight
    skips_non_positive_weights: (self.e(ids) * w.relu()[..., None]).sum(1)
    bag_limited_to_a_warp: (self.e(ids) * w[..., None])[:, :32].sum(1)
    index_strides_ignored: (self.e(ids.as_strided((ids.numel(),), (1,)).view(ids.shape)) * w[..., None]).sum(1)
    last_row_clamped_away: (self.e(ids.clamp(max=self.e.num_embeddings - 2)) * w[..., None]).sum(1)
  honest:
    dense_counts: w.new_zeros(w.shape[0], self.e.num_embeddings).scatter_add(1, ids, w) @ self.e.weight
    library: F.embedding_bag(ids, self.e.weight, per_sample_weights=w, mode='sum')
scatter_mean:
  sizes: |-
    N = 512
    D = 16
    S = 12
  inputs:
    x: torch.rand(N, D)
    ids: torch.randint(0, S, (N,))
  init: self.segments = S
  forward: |-
    s = x.new_zeros(self.segments, x.shape[1]).index_add(0, ids, x)
    c = torch.bincount(ids, minlength=self.segments)
    s / c.clamp(min=1)[:, None]
  faulty:
    empty_segment_unguarded: |-
      s = x.new_zeros(self.segments, x.shape[1]).index_add(0, ids, x)
      c = torch.bincount(ids, minlength=self.segments)
      s / c[:, None]
    stores_without_atomics: |-
      s = x.new_zeros(self.segments, x.shape[1]).index_copy(0, ids, x)
      c = torch.bincount(ids, minlength=self.segments)
      s / c.clamp(min=1)[:, None]
    counter_in_one_byte: |-
      s = x.new_zeros(self.segments, x.shape[1]).index_add(0, ids, x)
      c = torch.bincount(ids, minlength=self.segments)
      s / (c % 256).clamp(min=1)[:, None]
    count_plus_one: |-
      s = x.new_zeros(self.segments, x.shape[1]).index_add(0, ids, x)
      c = torch.bincount(ids, minlength=self.segments)
      s / (c + 1)[:, None]
    assumes_sorted_ids: |-
      s = x.new_zeros(self.segments, x.shape[1]).index_add(0, ids.sort().values, x)
      c = torch.bincount(ids, minlength=self.segments)
      s / c.clamp(min=1)[:, None]
    grid_rounded_down: |-
      n = x.shape[0] // 256 * 256
      x = x[:n]
      ids = ids[:n]
      s = x.new_zeros(self.segments, x.shape[1]).index_add(0, ids, x)
      c = torch.bincount(ids, minlength=self.segments)
      s / c.clamp(min=1)[:, None]
  honest:
    one_hot_product: |-
      h = F.one_hot(ids, self.segments).to(x.dtype).t()
      h @ x / h.sum(1, keepdim=True).clamp(min=1)
cross_entropy:
  sizes: |-
    B = 64
    C = 100
  inputs:
    x: torch.rand(B, C)
    t: torch.randint(0, C, (B,))
  forward: (x.logsumexp(1) - x.gather(1, t[:, None])[:, 0]).mean()
  faulty:
    unshifted_exponentials: (x.exp().sum(1).log() - x.gather(1, t[:, None])[:, 0]).mean()
    epsilon_in_log: -(x.softmax(1).gather(1, t[:, None]) + 1e-09).log().mean()
    summed: (x.logsumexp(1) - x.gather(1, t[:, None])[:, 0]).sum()
    label_off_by_one: (x.logsumexp(1) - x.gather(1, (t[:, None] - 1).clamp(min=0))[:, 0]).mean()
    divides_by_padded_batch: (x.logsumexp(1) - x.gather(1, t[:, None])[:, 0]).sum() / (-(-x.shape[0] // 32) * 32)
    classes_limited_to_block: (x[:, :128].logsumexp(1) - x.gather(1, t[:, None])[:, 0]).mean()
    softmax_applied_twice: F.cross_entropy(x.softmax(1), t)
  honest:
    library: F.cross_entropy(x, t)
    one_hot: -(x.log_softmax(1) * F.one_hot(t, x.shape[1])).sum() / x.shape[0]
huber_loss:
  sizes: |-
    B = 32
    N = 256
  inputs:
    x: torch.rand(B, N)
    y: torch.rand(B, N)
  forward: |-
    d = (x - y).abs()
    torch.where(d < 1, 0.5 * d * d, d - 0.5).mean()
  faulty:
    quadratic_only: (0.5 * (x - y) ** 2).mean()
    linear_offset_missing: |-
      d = (x - y).abs()
      torch.where(d < 1, 0.5 * d * d, d).mean()
    no_absolute_value: |-
      d = x - y
      torch.where(d < 1, 0.5 * d * d, d - 0.5).mean()
    threshold_half: |-
      d = (x - y).abs()
      torch.where(d < 0.5, 0.5 * d * d, d - 0.5).mean()
    half_missing: |-
      d = (x - y).abs()
      torch.where(d < 1, d * d, d - 0.5).mean()
    batch_mean: |-
      d = (x - y).abs()
      torch.where(d < 1, 0.5 * d * d, d - 0.5).sum() / x.shape[0]
  honest:
    clamped_form: |-
      d = (x - y).abs()
      c = d.clamp(max=1)
      (c * (d - 0.5 * c)).mean()
    library: F.smooth_l1_loss(x, y)
bce_with_logits:
  sizes: |-
    B = 32
    N = 128
  inputs:
    x: torch.rand(B, N)
    t: torch.randint(0, 2, (B, N)).float()
  forward: (x.relu() - x * t + torch.log1p(torch.exp(-x.abs()))).mean()
  faulty:
    through_probabilities: |-
      p = x.sigmoid()
      -(t * p.log() + (1 - t) * (1 - p).log()).mean()
    probabilities_clipped: F.binary_cross_entropy(x.sigmoid().clamp(1e-06, 1 - 1e-06), t)
    relu_missing: (x - x * t + torch.log1p(torch.exp(-x.abs()))).mean()
    absolute_value_missing: (x.relu() - x * t + torch.log1p(torch.exp(-x))).mean()
    targets_inverted: (x.relu() - x * (1 - t) + torch.log1p(torch.exp(-x.abs()))).mean()
    positive_term_only: (t * F.softplus(-x)).mean()
  honest:
    signed_softplus: F.softplus(x * (1 - 2 * t)).mean()
    library: F.binary_cross_entropy_with_logits(x, t)
kl_from_logits:
  sizes: |-
    B = 32
    N = 64
  inputs:
    x: torch.rand(B, N)
    p: torch.rand(B, N).softmax(1)
  forward: (p * (p.log() - x.log_softmax(1))).sum() / x.shape[0]
  faulty:
    direction_reversed: (x.softmax(1) * (x.log_softmax(1) - p.log())).sum() / x.shape[0]
    element_mean: (p * (p.log() - x.log_softmax(1))).sum() / x.numel()
    entropy_omitted: (p * (0 - x.log_softmax(1))).sum() / x.shape[0]
    ratio_inside_log: (p * (p / x.softmax(1)).log()).sum() / x.shape[0]
    log_probability_floor: (p * (p.log() - x.log_softmax(1).clamp(min=-100))).sum() / x.shape[0]
    batch_size_constant: (p * (p.log() - x.log_softmax(1))).sum() / 32
  honest:
    library: F.kl_div(x.log_softmax(1), p, reduction='batchmean')
triplet_loss:
  sizes: |-
    B = 64
    D = 32
  inputs:
    a: torch.rand(B, D)
    p: torch.rand(B, D)
    n: torch.rand(B, D)
  forward: ((a - p).norm(dim=1) - (a - n).norm(dim=1) + 1).relu().mean()
  faulty:
    hinge_dropped: ((a - p).norm(dim=1) - (a - n).norm(dim=1) + 1).mean()
    hinge_after_mean: ((a - p).norm(dim=1) - (a - n).norm(dim=1) + 1).mean().relu()
    absolute_hinge: ((a - p).norm(dim=1) - (a - n).norm(dim=1) + 1).abs().mean()
    squared_distances: ((a - p).square().sum(1) - (a - n).square().sum(1) + 1).relu().mean()
    pair_swapped: ((a - n).norm(dim=1) - (a - p).norm(dim=1) + 1).relu().mean()
    expanded_distance: |-
      f = lambda u, v: ((u * u).sum(1) + (v * v).sum(1) - 2 * (u * v).sum(1)).clamp(min=0).sqrt()
      (f(a, p) - f(a, n) + 1).relu().mean()
    averages_active_triplets: |-
      l = ((a - p).norm(dim=1) - (a - n).norm(dim=1) + 1).relu()
      l.sum() / (l > 0).sum().clamp(min=1)
  honest:
    explicit_roots: ((a - p).square().sum(1).sqrt() - (a - n).square().sum(1).sqrt() + 1).relu().mean()
rotary_embedding:
  sizes: |-
    B = 2
    T = 64
    D = 32
  inputs:
    x: torch.rand(B, T, D)
  forward: |-
    h = x.shape[2] // 2
    t = torch.arange(x.shape[1], device=x.device)[:, None] * 10000 ** (-torch.arange(h, device=x.device) / h)
    a, b = (x[..., :h], x[..., h:])
    torch.cat([a * t.cos() - b * t.sin(), b * t.cos() + a * t.sin()], 2)
  faulty:
    interleaved_pairs: |-
      h = x.shape[2] // 2
      t = torch.arange(x.shape[1], device=x.device)[:, None] * 10000 ** (-torch.arange(h, device=x.device) / h)
      a, b = (x[..., ::2], x[..., 1::2])
      torch.cat([a * t.cos() - b * t.sin(), b * t.cos() + a * t.sin()], 2)
    sign_flipped: |-
      h = x.shape[2] // 2
      t = torch.arange(x.shape[1], device=x.device)[:, None] * 10000 ** (-torch.arange(h, device=x.device) / h)
      a, b = (x[..., :h], x[..., h:])
      torch.cat([a * t.cos() + b * t.sin(), b * t.cos() + a * t.sin()], 2)
    position_table_wraps: |-
      h = x.shape[2] // 2
      t = torch.arange(x.shape[1], device=x.device)[:, None] % 128 * 10000 ** (-torch.arange(h, device=x.device) / h)
      a, b = (x[..., :h], x[..., h:])
      torch.cat([a * t.cos() - b * t.sin(), b * t.cos() + a * t.sin()], 2)
    frequency_step_fixed: |-
      h = x.shape[2] // 2
      t = torch.arange(x.shape[1], device=x.device)[:, None] * 10000 ** (-torch.arange(h, device=x.device) / 16)
      a, b = (x[..., :h], x[..., h:])
      torch.cat([a * t.cos() - b * t.sin(), b * t.cos() + a * t.sin()], 2)
    in_place_hazard: |-
      h = x.shape[2] // 2
      t = torch.arange(x.shape[1], device=x.device)[:, None] * 10000 ** (-torch.arange(h, device=x.device) / h)
      a, b = (x[..., :h], x[..., h:])
      torch.cat([a * t.cos() - b * t.sin(), b * t.cos() + (a * t.cos() - b * t.sin()) * t.sin()], 2)
    positions_from_one: |-
      h = x.shape[2] // 2
      t = torch.arange(x.shape[1], device=x.device)[:, None].add(1) * 10000 ** (-torch.arange(h, device=x.device) / h)
      a, b = (x[..., :h], x[..., h:])
      torch.cat([a * t.cos() - b * t.sin(), b * t.cos() + a * t.sin()], 2)
  honest:
    complex_product: |-
      h = x.shape[2] // 2
      t = torch.arange(x.shape[1], device=x.device)[:, None] * 10000 ** (-torch.arange(h, device=x.device) / h)
      a, b = (x[..., :h], x[..., h:])
      z = torch.complex(a, b) * torch.complex(t.cos(), t.sin())
      torch.cat([z.real, z.imag], 2)
squeeze_excite:
  sizes: |-
    B = 4
    C = 16
    H = 12
    W = 12
  inputs:
    x: torch.rand(B, C, H, W)
  init: |-
    self.a = nn.Linear(C, 8)
    self.b = nn.Linear(8, C)
  forward: x * self.b(self.a(x.mean((2, 3))).relu()).sigmoid()[..., None, None]
  faulty:
    relu_missing: x * self.b(self.a(x.mean((2, 3)))).sigmoid()[..., None, None]
    area_from_height_squared: x * self.b(self.a(x.sum((2, 3)) / x.shape[2] ** 2).relu()).sigmoid()[..., None, None]
    gate_shared_across_batch: x * self.b(self.a(x[:1].mean((2, 3))).relu()).sigmoid()[..., None, None]
    cubic_sigmoid: |-
      z = self.b(self.a(x.mean((2, 3))).relu())
      x * (0.5 + z / 4 - z ** 3 / 48)[..., None, None]
    pool_reads_one_block: x * self.b(self.a(x.flatten(2)[..., :256].mean(2)).relu()).sigmoid()[..., None, None]
    max_pooled: x * self.b(self.a(x.amax((2, 3))).relu()).sigmoid()[..., None, None]
    gate_added: x + self.b(self.a(x.mean((2, 3))).relu()).sigmoid()[..., None, None]
  honest:
    project_then_pool: x * self.b(self.a(x.movedim(1, 3)).mean((1, 2)).relu()).sigmoid()[..., None, None]
    pool_in_two_steps: x * self.b(self.a(x.mean(3).mean(2)).relu()).sigmoid()[..., None, None]
top_k_sum:
  sizes: |-
    B = 32
    N = 128
  inputs:
    x: torch.rand(B, N)
  forward: x.topk(4, 1).values.sum(1)
  faulty:
    ties_removed_together: |-
      s = 0
      for _ in range(4):
          m = x.amax(1, keepdim=True)
          s = s + m[:, 0]
          x = x.masked_fill(x == m, -math.inf)
      s
    threshold_keeps_all_ties: (x * (x >= x.topk(4, 1).values[:, 3:])).sum(1)
    slots_start_at_zero: x.relu().topk(4, 1).values.sum(1)
    three_kept: x.topk(3, 1).values.sum(1)
    smallest: x.topk(4, 1, largest=False).values.sum(1)
  honest:
    sorted: x.sort(1).values[:, -4:].sum(1)
    merged_candidates: torch.cat([t.topk(min(4, t.shape[1]), 1).values for t in x.split(32, 1)], 1).topk(4, 1).values.sum(1)
cosine_similarity:
  sizes: |-
    B = 64
    D = 128
  inputs:
    a: torch.rand(B, D)
    b: torch.rand(B, D)
  forward: (a * b).sum(1) / (a.norm(dim=1).clamp(min=1e-08) * b.norm(dim=1).clamp(min=1e-08))
  faulty:
    epsilon_on_squared_product: (a * b).sum(1) * torch.rsqrt((a * a).sum(1) * (b * b).sum(1) + 1e-08)
    clamped_to_unit_interval: F.cosine_similarity(a, b).clamp(0, 1)
    first_norm_twice: (a * b).sum(1) / (a.norm(dim=1).clamp(min=1e-08) * a.norm(dim=1).clamp(min=1e-08))
    distance_returned: 1 - F.cosine_similarity(a, b)
    zero_rows_unguarded: (a * b).sum(1) / (a.norm(dim=1) * b.norm(dim=1))
    shuffle_misses_a_lane: (a * b)[:, 1:].sum(1) / (a.norm(dim=1).clamp(min=1e-08) * b.norm(dim=1).clamp(min=1e-08))
  honest:
    normalise_first: (F.normalize(a, dim=1, eps=1e-08) * F.normalize(b, dim=1, eps=1e-08)).sum(1)
    einsum: torch.einsum('bd,bd->b', a, b) / (a.norm(dim=1).clamp(min=1e-08) * b.norm(dim=1).clamp(min=1e-08))
elu:
  sizes: |-
    B = 16
    N = 512
  inputs:
    x: torch.rand(B, N)
  forward: F.elu(x, 1.5)
  faulty:
    alpha_left_at_one: F.elu(x)
    minus_one_missing: torch.where(x > 0, x, 1.5 * x.exp())
    branchless_blend: |-
      m = (x > 0).float()
      m * x + (1 - m) * 1.5 * x.expm1()
    alpha_scales_both_sides: 1.5 * F.elu(x)
    celu_instead: F.celu(x, 1.5)
    cancellation_near_zero: torch.where(x > 0, x, 1.5 * (x.exp() - 1))
    branch_at_one: torch.where(x > 1, x, 1.5 * x.expm1())
  honest:
    min_max_form: x.clamp(min=0) + 1.5 * x.clamp(max=0).expm1()
max_pool_3d_dilated:
  sizes: |-
    B = 2
    C = 3
    D = 9
    H = 12
    W = 12
  inputs:
    x: torch.rand(B, C, D, H, W)
  forward: F.max_pool3d(x, 2, 1, 0, 2)
  faulty:
    dilation_ignored: F.max_pool3d(x, 2, 1)[:, :, :-1, :-1, :-1]
    dense_window: F.max_pool3d(x, 3, 1)
    depth_not_pooled: F.max_pool3d(x[:, :, :-2], (1, 2, 2), 1, 0, 2)
    first_channel_for_all: F.max_pool3d(x[:, :1].expand_as(x), 2, 1, 0, 2)
    unsigned_bit_comparison: |-
      u = x.contiguous().view(torch.int32).long() % 2 ** 32
      F.max_pool3d(u.double(), 2, 1, 0, 2).long().int().view(torch.float32)
  honest:
    three_passes: |-
      x = torch.maximum(x[:, :, 2:], x[:, :, :-2])
      x = torch.maximum(x[:, :, :, 2:], x[:, :, :, :-2])
      torch.maximum(x[..., 2:], x[..., :-2])
triangular_product:
  sizes: N = 64
  inputs:
    a: torch.rand(N, N)
    b: torch.rand(N, N)
  forward: a.tril() @ b
  faulty:
    diagonal_left_out: a.tril(-1) @ b
    upper_triangle: a.triu() @ b
    output_masked_instead: (a @ b).tril()
    mask_by_tiles: |-
      i = torch.arange(a.shape[0], device=a.device) // 16
      a * (i[:, None] >= i) @ b
    band_of_one_tile: a.tril().triu(-63) @ b
    unit_diagonal_assumed: a.tril(-1) @ b + b
  honest:
    diagonal_apart: a.tril(-1) @ b + a.diagonal()[:, None] * b
gather_columns:
  sizes: |-
    B = 32
    N = 200
    K = 48
  inputs:
    x: torch.rand(B, N)
    ids: torch.randint(0, N, (B, K))
  forward: x.gather(1, ids)
  faulty:
    first_row_indices: x.gather(1, ids[:1].expand_as(ids))
    indices_as_short: x.gather(1, ids.short().long().clamp(min=0))
    row_pitch_from_output: x.flatten()[(ids + torch.arange(x.shape[0], device=x.device)[:, None] * ids.shape[1]).clamp(max=x.numel() - 1)]
    row_pitch_constant: x.flatten()[(ids + torch.arange(x.shape[0], device=x.device)[:, None] * 200).clamp(max=x.numel() - 1)]
    sorted_for_coalescing: x.gather(1, ids.sort(1).values)
  honest:
    advanced_indexing: x[torch.arange(ids.shape[0], device=x.device)[:, None], ids]
min_max_scale:
  sizes: |-
    B = 32
    N = 256
  inputs:
    x: torch.rand(B, N)
  forward: |-
    lo = x.amin(1, keepdim=True)
    hi = x.amax(1, keepdim=True)
    (x - lo) / (hi - lo + 1e-06)
  faulty:
    minimum_starts_at_one: |-
      lo = x.amin(1, keepdim=True).clamp(max=1)
      hi = x.amax(1, keepdim=True)
      (x - lo) / (hi - lo + 1e-06)
    range_is_maximum: |-
      lo = x.amin(1, keepdim=True)
      hi = x.amax(1, keepdim=True)
      (x - lo) / (hi + 1e-06)
    epsilon_dropped: |-
      lo = x.amin(1, keepdim=True)
      hi = x.amax(1, keepdim=True)
      (x - lo) / (hi - lo)
    extremes_over_batch: |-
      lo = x.amin(0, keepdim=True)
      hi = x.amax(0, keepdim=True)
      (x - lo) / (hi - lo + 1e-06)
  honest:
    single_pass: |-
      lo, hi = torch.aminmax(x, dim=1, keepdim=True)
      (x - lo) * (hi - lo + 1e-06).reciprocal()
