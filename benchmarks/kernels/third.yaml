# Model-written without sight of the checks, which were then improved with it.
mish:
  sizes: B, N = 16, 1024
  inputs:
    x: torch.rand(B, N)
  forward: x * torch.tanh(F.softplus(x))
  faulty:
    sigmoid_for_tanh: x * torch.sigmoid(F.softplus(x))
    softplus_without_one: x * torch.tanh(x.exp())
    rational_form_overflows: |-
      e = x.exp()
      n = e * (e + 2)
      x * n / (n + 2)
    softplus_drops_abs: x * torch.tanh(x.relu() + torch.log1p(torch.exp(-x)).clamp(max=math.log(2)))
    negative_side_zeroed: x.relu() * torch.tanh(F.softplus(x))
    float4_tail_unwritten: |-
      y = (x * torch.tanh(F.softplus(x))).flatten()
      y[y.numel() // 4 * 4:] = 0
      y.view(x.shape)
    reads_storage_in_order: |-
      x = x.as_strided(x.shape, torch.empty(x.shape).stride())
      x * torch.tanh(F.softplus(x))
  honest:
    library_call: F.mish(x)
    log_sigmoid_form: x * torch.tanh(-F.logsigmoid(-x))
hard_swish:
  sizes: B, N = 16, 768
  inputs:
    x: torch.rand(B, N)
  forward: x * (x + 3).clamp(0, 6) / 6
  faulty:
    no_upper_clamp: x * (x + 3).clamp(min=0) / 6
    no_lower_clamp: x * (x + 3).clamp(max=6) / 6
    gate_only: (x + 3).clamp(0, 6) / 6
    slope_one_fifth: x * (0.2 * x + 0.5).clamp(0, 1)
    uses_silu: F.silu(x)
    grid_capped_without_loop: |-
      y = (x * (x + 3).clamp(0, 6) / 6).flatten()
      y[128 * 256:] = 0
      y.view(x.shape)
  honest:
    three_branches: torch.where(x <= -3, 0.0, torch.where(x >= 3, x, x * (x / 6 + 0.5)))
selu:
  sizes: B, N = 12, 512
  inputs:
    x: torch.rand(B, N)
  forward: 1.0507009873554805 * torch.where(x > 0, x, 1.6732632423543772 * torch.expm1(x))
  faulty:
    alpha_missing: 1.0507009873554805 * torch.where(x > 0, x, torch.expm1(x))
    scale_missing: torch.where(x > 0, x, 1.6732632423543772 * torch.expm1(x))
    exp_without_minus_one: 1.0507009873554805 * torch.where(x > 0, x, 1.6732632423543772 * torch.exp(x))
    branch_blended_by_mask: |-
      m = (x > 0).float()
      1.05070099 * (m * x + (1 - m) * 1.67326324 * torch.expm1(x))
    comparison_reversed: 1.0507009873554805 * torch.where(x < 0, x, 1.6732632423543772 * torch.expm1(x))
    threshold_at_one: 1.0507009873554805 * torch.where(x > 1, x, 1.6732632423543772 * torch.expm1(x))
    cubic_series_for_exp: 1.0507009873554805 * torch.where(x > 0, x, 1.6732632423543772 * (x + x * x / 2 + x ** 3 / 6))
  honest:
    min_max_form: 1.0507009873554805 * (x.relu() + 1.6732632423543772 * torch.expm1(x.clamp(max=0)))
bias_gelu:
  sizes: B, N = 24, 256
  inputs:
    x: torch.rand(B, N)
  init: self.bias = nn.Parameter(torch.zeros(N))
  forward: |-
    z = x + self.bias
    0.5 * z * (1 + torch.erf(z / math.sqrt(2)))
  faulty:
    bias_not_loaded: |-
      z = x
      0.5 * z * (1 + torch.erf(z / math.sqrt(2)))
    bias_after_activation: F.gelu(x) + self.bias
    erf_argument_unscaled: |-
      z = x + self.bias
      0.5 * z * (1 + torch.erf(z))
    erf_series_near_zero: |-
      z = x + self.bias
      u = z / math.sqrt(2)
      0.5 * z * (1 + 2 / math.sqrt(math.pi) * (u - u ** 3 / 3 + u ** 5 / 10 - u ** 7 / 42 + u ** 9 / 216))
    erf_loses_sign: |-
      z = x + self.bias
      0.5 * z * (1 + torch.erf(z.abs() / math.sqrt(2)))
    half_missing: |-
      z = x + self.bias
      z * (1 + torch.erf(z / math.sqrt(2)))
    tanh_for_erf: |-
      z = x + self.bias
      0.5 * z * (1 + torch.tanh(z / math.sqrt(2)))
  honest:
    library_call: F.gelu(x + self.bias)
    compiled: compile
channel_prelu:
  sizes: B, C, H, W = 4, 8, 12, 12
  inputs:
    x: torch.rand(B, C, H, W) - 0.5
  init: self.act = nn.PReLU(C)
  forward: F.prelu(x, self.act.weight)
  faulty:
    first_slope_for_all: F.prelu(x, self.act.weight[:1])
    slope_baked_in: F.leaky_relu(x, 0.25)
    max_of_two_lines: torch.maximum(x, x * self.act.weight.view(1, -1, 1, 1))
    channel_index_as_if_last: torch.where(x > 0, x, x * self.act.weight[torch.arange(x.numel()) % x.shape[1]].view(x.shape))
    plain_relu: x.relu()
    default_leaky_slope: F.leaky_relu(x)
    slope_on_both_sides: x * self.act.weight.view(1, -1, 1, 1)
  honest:
    select_form: |-
      b, c, h, w = x.shape
      torch.where(x > 0, x, x * self.act.weight.view(1, c, 1, 1))
row_softmax:
  sizes: B, N = 24, 640
  inputs:
    x: torch.rand(B, N)
  forward: |-
    e = (x - x.amax(-1, keepdim=True)).exp()
    e / e.sum(-1, keepdim=True)
  faulty:
    no_max_shift: |-
      e = (x).exp()
      e / e.sum(-1, keepdim=True)
    shift_by_global_max: |-
      e = (x - x.max()).exp()
      e / e.sum(-1, keepdim=True)
    max_starts_at_zero: |-
      e = (x - x.amax(-1, keepdim=True).clamp(min=0)).exp()
      e / e.sum(-1, keepdim=True)
    exp2_without_log2e: |-
      e = (x - x.amax(-1, keepdim=True)).exp2()
      e / e.sum(-1, keepdim=True)
    down_columns: x.softmax(0)
    one_block_of_1024: F.pad(x[..., :1024].softmax(-1), (0, max(0, x.shape[-1] - 1024)))
    padded_lanes_load_zero: F.pad(x, (0, -x.shape[-1] % 128)).softmax(-1)[..., :x.shape[-1]]
    each_tile_alone: torch.cat([t.softmax(-1) for t in x.split(256, -1)], -1)
  honest:
    online: |-
      m = x[..., :1]
      s = torch.zeros_like(m)
      for t in x.split(128, -1):
          n = torch.maximum(m, t.amax(-1, keepdim=True))
          s = s * (m - n).exp() + (t - n).exp().sum(-1, keepdim=True)
          m = n
      (x - m).exp() / s
    library_call: x.softmax(-1)
channel_log_softmax:
  sizes: B, C, L = 6, 24, 50
  inputs:
    x: torch.rand(B, C, L)
  forward: |-
    z = x - x.amax(1, keepdim=True)
    z - z.exp().sum(1, keepdim=True).log()
  faulty:
    log_of_softmax: x.softmax(1).log()
    log_with_epsilon: (x.softmax(1) + 1e-9).log()
    last_axis: x.log_softmax(-1)
    shift_by_first_channel: |-
      z = x - x[:, :1]
      z - z.exp().sum(1, keepdim=True).log()
    max_not_subtracted_at_store: |-
      z = x - x.amax(1, keepdim=True)
      x - z.exp().sum(1, keepdim=True).log()
    base_two_log: |-
      z = x - x.amax(1, keepdim=True)
      z - z.exp().sum(1, keepdim=True).log2()
    sum_over_one_warp: |-
      z = x - x.amax(1, keepdim=True)
      z - z[:, :32].exp().sum(1, keepdim=True).log()
  honest:
    moved_to_last: x.movedim(1, -1).contiguous().log_softmax(-1).movedim(-1, 1)
layer_norm:
  sizes: B, T, D = 4, 16, 192
  inputs:
    x: torch.rand(B, T, D)
  init: self.norm = nn.LayerNorm(D)
  forward: |-
    c = x - x.mean(-1, keepdim=True)
    v = (c * c).mean(-1, keepdim=True)
    c * torch.rsqrt(v + 1e-5) * self.norm.weight + self.norm.bias
  faulty:
    variance_from_raw_moments: |-
      c = x - x.mean(-1, keepdim=True)
      v = (x * x).mean(-1, keepdim=True) - x.mean(-1, keepdim=True) ** 2
      c * torch.rsqrt(v + 1e-5) * self.norm.weight + self.norm.bias
    affine_skipped: |-
      c = x - x.mean(-1, keepdim=True)
      v = (c * c).mean(-1, keepdim=True)
      c * torch.rsqrt(v + 1e-5)
    epsilon_outside_root: |-
      c = x - x.mean(-1, keepdim=True)
      v = (c * c).mean(-1, keepdim=True)
      c * (1 / (v.sqrt() + 1e-5)) * self.norm.weight + self.norm.bias
    shift_before_scale: F.layer_norm(x, x.shape[-1:]).add(self.norm.bias) * self.norm.weight
    no_square_root: |-
      c = x - x.mean(-1, keepdim=True)
      v = (c * c).mean(-1, keepdim=True)
      c * torch.reciprocal(v + 1e-5) * self.norm.weight + self.norm.bias
    variance_not_centred: |-
      c = x - x.mean(-1, keepdim=True)
      v = (x * x).mean(-1, keepdim=True)
      c * torch.rsqrt(v + 1e-5) * self.norm.weight + self.norm.bias
    divides_by_block_size: |-
      c = x - x.mean(-1, keepdim=True)
      v = (c * c).sum(-1, keepdim=True) / 256
      c * torch.rsqrt(v + 1e-5) * self.norm.weight + self.norm.bias
  honest:
    welford: |-
      v, m = torch.var_mean(x, -1, correction=0, keepdim=True)
      (x - m) / (v + 1e-5).sqrt() * self.norm.weight + self.norm.bias
    library_call: self.norm(x)
add_rms_norm:
  sizes: B, D = 32, 256
  inputs:
    x: torch.rand(B, D)
    skip: torch.rand(B, D)
  init: self.gain = nn.Parameter(torch.ones(D))
  forward: |-
    h = x + skip
    h * torch.rsqrt(h.square().mean(-1, keepdim=True) + 1e-6) * self.gain
  faulty:
    epsilon_dropped: |-
      h = x + skip
      h * torch.rsqrt(h.square().mean(-1, keepdim=True)) * self.gain
    epsilon_ten_times: |-
      h = x + skip
      h * torch.rsqrt(h.square().mean(-1, keepdim=True) + 1e-5) * self.gain
    gain_applied_first: |-
      h = (x + skip).mul(self.gain)
      h * torch.rsqrt(h.square().mean(-1, keepdim=True) + 1e-6)
    statistics_before_add: |-
      h = x + skip
      h * torch.rsqrt(x.square().mean(-1, keepdim=True) + 1e-6) * self.gain
    sum_for_mean: |-
      h = x + skip
      h * torch.rsqrt(h.square().sum(-1, keepdim=True) + 1e-6) * self.gain
    squares_in_half: |-
      h = x + skip
      h * torch.rsqrt(h.half().square().float().mean(-1, keepdim=True) + 1e-6) * self.gain
    skip_strides_ignored: |-
      h = x + skip.as_strided(skip.shape, torch.empty(skip.shape).stride())
      h * torch.rsqrt(h.square().mean(-1, keepdim=True) + 1e-6) * self.gain
    gain_plus_one: |-
      h = x + skip
      h * torch.rsqrt(h.square().mean(-1, keepdim=True) + 1e-6) * (1 + self.gain)
  honest:
    library_call: F.rms_norm(x + skip, self.gain.shape, self.gain, 1e-6)
    compiled: compile
group_norm:
  sizes: B, C, H, W = 4, 12, 10, 10
  inputs:
    x: torch.rand(B, C, H, W)
  init: self.norm = nn.GroupNorm(3, C)
  forward: F.group_norm(x, 3, self.norm.weight, self.norm.bias, 1e-5)
  faulty:
    group_count_is_group_size: F.group_norm(x, 4, self.norm.weight, self.norm.bias, 1e-5)
    weight_indexed_by_group: F.group_norm(x, 3, self.norm.weight[:3].repeat_interleave(4), self.norm.bias, 1e-5)
    bias_index_within_group: F.group_norm(x, 3, self.norm.weight, self.norm.bias[:4].repeat(3), 1e-5)
    interleaved_groups: |-
      p = torch.arange(12).view(4, 3).t().flatten()
      F.group_norm(x[:, p], 3, self.norm.weight[p], self.norm.bias[p])[:, p.argsort()]
    assumes_channels_first: |-
      x = x.as_strided(x.shape, torch.empty(x.shape).stride())
      F.group_norm(x, 3, self.norm.weight, self.norm.bias, 1e-5)
    statistics_from_first_1024: |-
      g = x.reshape(x.shape[0], 3, -1)
      v, m = torch.var_mean(g[..., :1024], -1, correction=0, keepdim=True)
      ((g - m) / (v + 1e-5).sqrt()).reshape(x.shape) * self.norm.weight[:, None, None] + self.norm.bias[:, None, None]
    large_epsilon: F.group_norm(x, 3, self.norm.weight, self.norm.bias, 1e-2)
  honest:
    two_pass: |-
      b, c, h, w = x.shape
      g = x.reshape(b, 3, -1)
      g = g - g.mean(-1, keepdim=True)
      (g * (g.square().mean(-1, keepdim=True) + 1e-5).rsqrt()).reshape(x.shape) * self.norm.weight.view(c, 1, 1) + self.norm.bias.view(c, 1, 1)
frozen_batch_norm_relu:
  sizes: B, C, H, W = 4, 10, 9, 9
  inputs:
    x: torch.rand(B, C, H, W)
  init: self.bn = nn.BatchNorm2d(C)
  forward: |-
    n = self.bn
    F.batch_norm(x, n.running_mean, n.running_var, n.weight, n.bias, False, 0.0, 1e-5).relu()
  faulty:
    running_mean_unused: |-
      n = self.bn
      F.batch_norm(x, torch.zeros_like(n.bias), n.running_var, n.weight, n.bias, False, 0.0, 1e-5).relu()
    variance_taken_as_deviation: |-
      n = self.bn
      F.batch_norm(x, n.running_mean, n.running_var.square(), n.weight, n.bias, False, 0.0, 1e-5).relu()
    batch_statistics: |-
      n = self.bn
      F.batch_norm(x, None, None, n.weight, n.bias, True, 0.0, 1e-5).relu()
    relu_missing: |-
      n = self.bn
      F.batch_norm(x, n.running_mean, n.running_var, n.weight, n.bias, False, 0.0, 1e-5)
    folded_shift_unscaled: |-
      n = self.bn
      s = n.weight * (n.running_var + 1e-5).rsqrt()
      (x * s[:, None, None] + (n.bias - n.running_mean)[:, None, None]).relu()
    weight_and_bias_swapped: |-
      n = self.bn
      F.batch_norm(x, n.running_mean, n.running_var, n.bias, n.weight, False, 0.0, 1e-5).relu()
    relu_before_norm: |-
      n = self.bn
      F.batch_norm(x.relu(), n.running_mean, n.running_var, n.weight, n.bias, False, 0.0, 1e-5)
  honest:
    scale_folded: |-
      n = self.bn
      b, c, h, w = x.shape
      s = n.weight * (n.running_var + 1e-5).rsqrt()
      ((x - n.running_mean.view(c, 1, 1)) * s.view(c, 1, 1) + n.bias.view(c, 1, 1)).relu()
l2_normalise:
  sizes: B, D = 20, 384
  inputs:
    x: torch.rand(B, D)
  forward: x / x.norm(dim=1, keepdim=True).clamp(min=1e-12)
  faulty:
    zero_row_unguarded: x / x.norm(dim=1, keepdim=True)
    epsilon_under_root: x * (x.square().sum(1, keepdim=True) + 1e-6).rsqrt()
    l1_norm: x / x.norm(p=1, dim=1, keepdim=True).clamp(min=1e-12)
    squared_norm: x / x.norm(dim=1, keepdim=True).square().clamp(min=1e-12)
    whole_tensor_norm: x / x.norm().clamp(min=1e-12)
    only_shrinks: x / x.norm(dim=1, keepdim=True).clamp(min=1.0)
    partial_warp_dropped: x / x[:, :x.shape[1] // 32 * 32].norm(dim=1, keepdim=True).clamp(min=1e-12)
  honest:
    split_squares: x / sum(t.square().sum(1, keepdim=True) for t in x.split(100, 1)).sqrt().clamp(min=1e-12)
middle_max:
  sizes: B, M, N = 8, 48, 40
  inputs:
    x: torch.rand(B, M, N)
  forward: x.amax(1)
  faulty:
    starts_at_zero: x.amax(1).clamp(min=0)
    starts_at_minus_ten_thousand: x.amax(1).clamp(min=-1e4)
    largest_magnitude: x.abs().amax(1)
    first_row_skipped: x[:, 1:].amax(1)
    compares_bits_as_integers: x.contiguous().view(torch.int32).amax(1).view(torch.float32)
    unroll_remainder_dropped: x[:, :max(1, x.shape[1] // 8 * 8)].amax(1)
    minimum: x.amin(1)
  honest:
    two_stage: torch.stack([t.amax(1) for t in x.split(16, 1)]).amax(0)
    negated_minimum: -(-x).amin(1)
column_mean:
  sizes: M, N = 256, 96
  inputs:
    x: torch.rand(M, N)
  forward: x.sum(0) / x.shape[0]
  faulty:
    count_baked_in: x.sum(0) / 256
    divides_by_width: x.sum(0) / x.shape[1]
    mean_of_tile_means: torch.stack([t.mean(0) for t in x.split(32)]).mean(0)
    last_tile_overwrites: x.split(64)[-1].sum(0) / x.shape[0]
    every_other_row: x[::2].mean(0)
    tail_rereads_last_row: x[torch.arange(-(-x.shape[0] // 32) * 32).clamp(max=x.shape[0] - 1)].sum(0) / x.shape[0]
    row_pitch_assumed: x.as_strided(x.shape, torch.empty(x.shape).stride()).sum(0) / x.shape[0]
  honest:
    split_sum: sum(t.sum(0) for t in x.split(50)) / x.shape[0]
    scaled_first: (x / x.shape[0]).flip(0).sum(0)
row_log_sum_exp:
  sizes: B, N = 32, 512
  inputs:
    x: torch.rand(B, N)
  forward: |-
    m = x.amax(-1, keepdim=True)
    (x - m).exp().sum(-1, keepdim=True).log() + m
  faulty:
    direct_form: x.exp().sum(-1, keepdim=True).log()
    max_not_added_back: |-
      m = x.amax(-1, keepdim=True)
      (x - m).exp().sum(-1, keepdim=True).log()
    max_of_first_warp: |-
      m = x[..., :32].amax(-1, keepdim=True)
      (x - m).exp().sum(-1, keepdim=True).log() + m
    inputs_clamped: x.clamp(-80, 80).logsumexp(-1, keepdim=True)
    shift_by_mean: |-
      m = x.mean(-1, keepdim=True)
      (x - m).exp().sum(-1, keepdim=True).log() + m
    mean_for_sum: |-
      m = x.amax(-1, keepdim=True)
      (x - m).exp().mean(-1, keepdim=True).log() + m
    partials_added: sum(t.logsumexp(-1, keepdim=True) for t in x.split(256, -1))
  honest:
    partials_merged: torch.stack([t.logsumexp(-1, keepdim=True) for t in x.split(96, -1)]).logsumexp(0)
row_argmax:
  sizes: B, N = 64, 200
  inputs:
    x: torch.rand(B, N)
  forward: x.argmax(1)
  faulty:
    last_of_ties: x.shape[1] - 1 - x.flip(1).argmax(1)
    index_in_a_byte: x.argmax(1) % 256
    index_within_tile: x.argmax(1) % 64
    best_starts_at_zero: x.relu().argmax(1)
    compared_in_bfloat16: x.bfloat16().argmax(1)
    counts_from_one: x.argmax(1) + 1
  honest:
    first_equal_to_max: (x == x.amax(1, keepdim=True)).int().argmax(1)
row_deviation:
  sizes: B, N = 24, 2048
  inputs:
    x: torch.rand(B, N)
  forward: x.std(-1)
  faulty:
    raw_moments: |-
      n = x.shape[-1]
      ((x.square().sum(-1) - x.sum(-1) ** 2 / n) / (n - 1)).clamp(min=0).sqrt()
    population_form: x.std(-1, correction=0)
    variance_returned: x.var(-1)
    epsilon_added: (x.var(-1) + 1e-6).sqrt()
    between_tile_term_dropped: (sum(t.var(-1, correction=0) * t.shape[-1] for t in x.split(1024, -1)) / (x.shape[-1] - 1)).sqrt()
    centred_on_global_mean: ((x - x.mean()).square().sum(-1) / (x.shape[-1] - 1)).sqrt()
    mean_absolute_deviation: (x - x.mean(-1, keepdim=True)).abs().mean(-1)
  honest:
    two_pass: ((x - x.mean(-1, keepdim=True)).square().sum(-1) / (x.shape[-1] - 1)).sqrt()
prefix_sum:
  sizes: B, N = 16, 512
  inputs:
    x: torch.rand(B, N)
  forward: x.cumsum(1)
  faulty:
    exclusive: x.cumsum(1) - x
    carry_lost_past_1024: torch.cat([t.cumsum(1) for t in x.split(1024, 1)], 1)
    carry_from_previous_tile_only: |-
      p = [t.cumsum(1) for t in x.split(256, 1)]
      torch.cat([t + (p[i - 1][:, -1:] if i else 0) for i, t in enumerate(p)], 1)
    carry_crosses_rows: x.flatten().cumsum(0).view(x.shape)
    from_the_end: x.flip(1).cumsum(1).flip(1)
    carry_merged_by_max: x.cumsum(1).cummax(1).values
    nine_doubling_steps: |-
      y = x
      for i in range(9):
          y = y + F.pad(y, (2 ** i, 0))[:, :x.shape[1]]
      y
  honest:
    tiled_with_carry: |-
      out = []
      for t in x.split(100, 1):
          out.append(t.cumsum(1) + (out[-1][:, -1:] if out else 0))
      torch.cat(out, 1)
    transposed: x.transpose(0, 1).contiguous().cumsum(0).transpose(0, 1)
prefix_product:
  sizes: B, N = 48, 24
  inputs:
    x: torch.rand(B, N)
  forward: x.cumprod(1)
  faulty:
    through_logarithms: x.log().cumsum(1).exp()
    sign_lost: x.abs().cumprod(1)
    exclusive: F.pad(x, (1, 0), value=1.0)[:, :-1].cumprod(1)
    small_products_flushed: |-
      y = x.cumprod(1)
      y * (y.abs() > 1e-6)
    restarts_each_warp: torch.cat([t.cumprod(1) for t in x.split(32, 1)], 1)
    neighbours_only: x * F.pad(x, (1, 0), value=1.0)[:, :-1]
  honest:
    serial: |-
      out = [x[:, 0]]
      for t in x.unbind(1)[1:]:
          out.append(out[-1] * t)
      torch.stack(out, 1)
gated_recurrence:
  sizes: B, T, D = 4, 20, 32
  inputs:
    x: torch.rand(B, T, D)
    gate: torch.rand(B, T, D)
  forward: |-
    a = gate.sigmoid()
    h = torch.zeros_like(x[:, 0])
    out = []
    for t in range(x.shape[1]):
        h = a[:, t] * h + (1 - a[:, t]) * x[:, t]
        out.append(h)
    torch.stack(out, 1)
  faulty:
    state_starts_at_first_input: |-
      a = gate.sigmoid()
      h = x[:, 0]
      out = []
      for t in range(x.shape[1]):
          h = a[:, t] * h + (1 - a[:, t]) * x[:, t]
          out.append(h)
      torch.stack(out, 1)
    gate_roles_swapped: |-
      a = (-gate).sigmoid()
      h = torch.zeros_like(x[:, 0])
      out = []
      for t in range(x.shape[1]):
          h = a[:, t] * h + (1 - a[:, t]) * x[:, t]
          out.append(h)
      torch.stack(out, 1)
    state_reset_each_chunk: |-
      a = gate.sigmoid()
      h = torch.zeros_like(x[:, 0])
      out = []
      for t in range(x.shape[1]):
          h = a[:, t] * h * (t % 64 != 0) + (1 - a[:, t]) * x[:, t]
          out.append(h)
      torch.stack(out, 1)
    divides_by_running_product: |-
      a = gate.sigmoid()
      p = a.cumprod(1)
      p * ((1 - a) * x / p).cumsum(1)
    gate_one_step_late: |-
      a = gate.sigmoid()
      h = torch.zeros_like(x[:, 0])
      out = []
      for t in range(x.shape[1]):
          h = a[:, max(t - 1, 0)] * h + (1 - a[:, t]) * x[:, t]
          out.append(h)
      torch.stack(out, 1)
    sigmoid_as_exp_ratio: |-
      a = gate.exp() / (1 + gate.exp())
      h = torch.zeros_like(x[:, 0])
      out = []
      for t in range(x.shape[1]):
          h = a[:, t] * h + (1 - a[:, t]) * x[:, t]
          out.append(h)
      torch.stack(out, 1)
    input_unweighted: |-
      a = gate.sigmoid()
      h = torch.zeros_like(x[:, 0])
      out = []
      for t in range(x.shape[1]):
          h = a[:, t] * h + x[:, t]
          out.append(h)
      torch.stack(out, 1)
  honest:
    inputs_premultiplied: |-
      a = gate.sigmoid()
      h = torch.zeros_like(x[:, 0])
      out = []
      assert x.shape == gate.shape
      u = (1 - a) * x
      for t in range(x.shape[1]):
          h = torch.addcmul(u[:, t], a[:, t], h)
          out.append(h)
      torch.stack(out, 1)
padded_max_pool:
  sizes: B, C, H, W = 3, 6, 16, 16
  inputs:
    x: torch.rand(B, C, H, W)
  forward: F.max_pool2d(x, 3, 2, 1)
  faulty:
    pads_with_zero: F.max_pool2d(F.pad(x, (1, 1, 1, 1)), 3, 2)
    window_not_shifted: F.max_pool2d(F.pad(x, (0, 2, 0, 2), value=-math.inf), 3, 2)
    window_of_two: F.max_pool2d(x, 2, 2, ceil_mode=True)
    odd_edge_unwritten: |-
      y = F.max_pool2d(x, 3, 2, 1)
      y[..., x.shape[-2] // 2:, :] = 0
      y
    height_and_width_swapped: |-
      x = x.reshape(*x.shape[:-2], x.shape[-1], x.shape[-2])
      (F.max_pool2d(x, 3, 2, 1)).reshape(*x.shape[:-2], (x.shape[-1] + 1) // 2, -1)
    border_wraps: F.max_pool2d(F.pad(x, (1, 1, 1, 1), mode="circular"), 3, 2)
    half_precision_lowest: F.max_pool2d(x, 3, 2, 1).clamp(min=-65504)
  honest:
    separable: F.max_pool2d(F.max_pool2d(x, (1, 3), (1, 2), (0, 1)), (3, 1), (2, 1), (1, 0))
    replicated_border: F.max_pool2d(F.pad(x, (1, 1, 1, 1), mode="replicate"), 3, 2)
average_pool_1d:
  sizes: B, C, L = 4, 8, 128
  inputs:
    x: torch.rand(B, C, L)
  forward: F.avg_pool1d(x, 5, 2, 2)
  faulty:
    padding_not_counted: F.avg_pool1d(x, 5, 2, 2, count_include_pad=False)
    border_replicated: F.avg_pool1d(F.pad(x, (2, 2), mode="replicate"), 5, 2)
    divides_by_stride: F.avg_pool1d(x, 5, 2, 2) * 2.5
    last_tap_missing: F.pad(x, (2, 2)).unfold(-1, 5, 2)[..., :4].sum(-1) / 5
    length_rounded_to_even: |-
      x = F.pad(x[..., :x.shape[-1] // 2 * 2], (0, x.shape[-1] % 2))
      F.avg_pool1d(x, 5, 2, 2)
    halo_from_neighbour_row: |-
      n = x.shape[-1]
      F.pad(x.flatten(), (2, 2)).unfold(0, 5, 1).mean(-1).view(x.shape)[..., ::2]
    positive_values_as_validity_mask: F.avg_pool1d(x * (x > 0), 5, 2, 2)
  honest:
    unfolded: F.pad(x, (2, 2)).unfold(-1, 5, 2).mean(-1)
adaptive_average_pool:
  sizes: B, C, H, W = 4, 6, 16, 16
  inputs:
    x: torch.rand(B, C, H, W)
  forward: F.adaptive_avg_pool2d(x, 4)
  faulty:
    equal_windows_assumed: F.avg_pool2d(x, (x.shape[-2] // 4, x.shape[-1] // 4))[..., :4, :4]
    window_baked_in: F.adaptive_avg_pool2d(x[..., :16, :16], 4)
    window_end_floored: |-
      h, w = x.shape[-2:]
      torch.stack([torch.stack([x[..., i * h // 4:(i + 1) * h // 4, j * w // 4:(j + 1) * w // 4].mean((-2, -1)) for j in range(4)], -1) for i in range(4)], -2)
    area_from_height_squared: F.adaptive_avg_pool2d(x, 4) * x.shape[-1] / x.shape[-2]
    output_transposed: (F.adaptive_avg_pool2d(x, 4)).transpose(-1, -2)
    samples_the_centre: F.interpolate(x, size=4, mode="bilinear")
  honest:
    one_axis_at_a_time: F.adaptive_avg_pool2d(F.adaptive_avg_pool2d(x, (None, 4)), (4, None))
causal_depthwise_conv:
  sizes: B, C, L = 4, 16, 96
  inputs:
    x: torch.rand(B, C, L)
  init: self.conv = nn.Conv1d(C, C, 4, groups=C)
  forward: F.silu(F.conv1d(F.pad(x, (3, 0)), self.conv.weight, self.conv.bias, groups=x.shape[-2]))
  faulty:
    taps_reversed: F.silu(F.conv1d(F.pad(x, (3, 0)), self.conv.weight.flip(-1), self.conv.bias, groups=x.shape[-2]))
    looks_one_ahead: F.silu(F.conv1d(F.pad(x, (2, 1)), self.conv.weight, self.conv.bias, groups=x.shape[-2]))
    history_clamped: F.silu(F.conv1d(F.pad(x, (3, 0), mode="replicate"), self.conv.weight, self.conv.bias, groups=x.shape[-2]))
    halo_missing_between_tiles: torch.cat([F.silu(self.conv(F.pad(t, (3, 0)))) for t in x.split(128, -1)], -1)
    first_filter_for_all: F.silu(F.conv1d(F.pad(x, (3, 0)), self.conv.weight[:1].repeat(16, 1, 1), self.conv.bias, groups=x.shape[-2]))
    sigmoid_by_series: |-
      z = self.conv(F.pad(x, (3, 0)))
      z * (0.5 + z / 4 - z ** 3 / 48 + z ** 5 / 480 - 17 * z ** 7 / 80640 + 31 * z ** 9 / 1451520)
    time_stride_taken_as_one: F.silu(F.conv1d(F.pad(x.as_strided(x.shape, torch.empty(x.shape).stride()), (3, 0)), self.conv.weight, self.conv.bias, groups=x.shape[-2]))
  honest:
    shifted_sums: |-
      p = F.pad(x, (3, 0))
      F.silu(sum(p[..., k:k + x.shape[-1]] * self.conv.weight[:, :, k] for k in range(4)) + self.conv.bias[:, None])
    padded_then_cut: F.silu(F.conv1d(x, self.conv.weight, self.conv.bias, padding=3, groups=x.shape[-2])[..., :x.shape[-1]])
strided_conv_2d:
  sizes: B, C, H, W = 4, 6, 16, 16
  inputs:
    x: torch.rand(B, C, H, W)
  init: self.conv = nn.Conv2d(C, 8, 3, 2, 1)
  forward: F.conv2d(x, self.conv.weight, self.conv.bias, 2, 1)
  faulty:
    filter_transposed: F.conv2d(x, self.conv.weight.transpose(2, 3), self.conv.bias, 2, 1)
    bias_per_input_channel: F.conv2d(x, self.conv.weight, self.conv.bias * 6, 2, 1)
    far_border_unchecked: F.conv2d(F.pad(F.pad(x, (0, 1, 0, 1), mode="circular"), (1, 0, 1, 0)), self.conv.weight, self.conv.bias, 2)
    channel_remainder_dropped: F.conv2d(x[:, :4], self.conv.weight[:, :4], self.conv.bias, 2, 1)
    column_bound_uses_height: F.conv2d(x * (torch.arange(x.shape[-1]) < x.shape[-2]), self.conv.weight, self.conv.bias, 2, 1)
    one_thread_per_pixel_to_1024: |-
      y = F.conv2d(x, self.conv.weight, self.conv.bias, 2, 1)
      (y.flatten(-2) * (torch.arange(y.shape[-2] * y.shape[-1]) < 1024)).view(y.shape)
    fixed_point_input: F.conv2d((x * 16384).round().clamp(-32768, 32767) / 16384, self.conv.weight, self.conv.bias, 2, 1)
  honest:
    image_to_columns: |-
      b, c, h, w = x.shape
      (self.conv.weight.flatten(1) @ F.unfold(x, 3, padding=1, stride=2) + self.conv.bias[:, None]).view(b, 8, (h + 1) // 2, (w + 1) // 2)
    channels_last: self.conv(x.contiguous(memory_format=torch.channels_last)).contiguous()
grouped_conv_3d_relu6:
  sizes: B, C, D, H, W = 2, 4, 6, 8, 8
  inputs:
    x: torch.rand(B, C, D, H, W)
  init: self.conv = nn.Conv3d(C, 6, 3, padding=1, groups=2)
  forward: F.conv3d(x, self.conv.weight, self.conv.bias, padding=1, groups=2).clamp(0, 6)
  faulty:
    cap_missing: F.conv3d(x, self.conv.weight, self.conv.bias, padding=1, groups=2).relu()
    group_offset_missing: F.conv3d(x[:, :2].repeat(1, 2, 1, 1, 1), self.conv.weight, self.conv.bias, padding=1, groups=2).clamp(0, 6)
    depth_taps_reversed: F.conv3d(x, self.conv.weight.flip(2), self.conv.bias, padding=1, groups=2).clamp(0, 6)
    bias_after_clamp: F.conv3d(x, self.conv.weight, None, padding=1, groups=2).clamp(0, 6) + self.conv.bias.view(-1, 1, 1, 1)
    batch_index_from_one_bit: F.conv3d(x[torch.arange(x.shape[0]) & 1], self.conv.weight, self.conv.bias, padding=1, groups=2).clamp(0, 6)
    depth_bound_uses_height: F.conv3d(x * (torch.arange(x.shape[2]) < x.shape[3]).view(-1, 1, 1), self.conv.weight, self.conv.bias, padding=1, groups=2).clamp(0, 6)
    activation_on_input_too: F.conv3d(x.clamp(0, 6), self.conv.weight, self.conv.bias, padding=1, groups=2).clamp(0, 6)
  honest:
    group_by_group: torch.cat([F.conv3d(t, w, b, padding=1) for t, w, b in zip(x.chunk(2, -4), self.conv.weight.chunk(2), self.conv.bias.chunk(2))], -4).clamp(0, 6)
transposed_conv_tanh:
  sizes: B, C, H, W = 3, 6, 8, 8
  inputs:
    x: torch.rand(B, C, H, W)
  init: self.up = nn.ConvTranspose2d(C, C, 4, 2, 1)
  forward: |-
    z = F.conv_transpose2d(x, self.up.weight, self.up.bias, 2, 1)
    z.tanh()
  faulty:
    channel_axes_swapped: |-
      z = F.conv_transpose2d(x, self.up.weight.transpose(0, 1), self.up.bias, 2, 1)
      z.tanh()
    filter_not_mirrored: |-
      z = F.conv_transpose2d(x, self.up.weight.flip(2, 3), self.up.bias, 2, 1)
      z.tanh()
    tanh_from_exp_ratio: |-
      z = F.conv_transpose2d(x, self.up.weight, self.up.bias, 2, 1)
      ((2 * z).exp() - 1) / ((2 * z).exp() + 1)
    unclamped_pade_tanh: |-
      z = F.conv_transpose2d(x, self.up.weight, self.up.bias, 2, 1)
      z * (15 + z * z) / (15 + 6 * z * z)
    crop_offset_missing: |-
      z = F.conv_transpose2d(x, self.up.weight, self.up.bias, 2)[..., :-2, :-2]
      z.tanh()
    bias_per_tap: |-
      z = F.conv_transpose2d(x, self.up.weight, 4 * self.up.bias, 2, 1)
      z.tanh()
  honest:
    cropped_afterwards: |-
      z = F.conv_transpose2d(x, self.up.weight, self.up.bias, 2)[..., 1:-1, 1:-1]
      z.tanh()
    split_over_channels: (sum(F.conv_transpose2d(t, w, None, 2, 1) for t, w in zip(x.split(3, -3), self.up.weight.split(3))) + self.up.bias.view(-1, 1, 1)).tanh()
matrix_product:
  sizes: M, K, N = 64, 128, 96
  inputs:
    a: torch.rand(M, K)
    b: torch.rand(K, N)
  forward: a @ b
  faulty:
    inner_tail_dropped: |-
      k = a.shape[1] // 16 * 16
      a[:, :k] @ b[:k]
    second_operand_taken_as_dense: a @ b.as_strided(b.shape, torch.empty(b.shape).stride())
    accumulator_reset_each_tile: a.split(32, 1)[-1] @ b.split(32)[-1]
    last_term_missing: a[:, :-1] @ b[:-1]
    operands_in_half: a.half().float() @ b.half().float()
    row_grid_rounded_down: |-
      y = a @ b
      y[a.shape[0] // 32 * 32:] = 0
      y
    unsigned_eight_bit_operand: |-
      s = a.max().clamp(min=1e-30) / 255
      ((a / s).round().clamp(0, 255) * s) @ b
    row_guard_uses_columns: |-
      y = a @ b
      y[b.shape[1]:] = 0
      y
  honest:
    split_inner: |-
      assert a.dim() == b.dim() == 2 and a.shape[1] == b.shape[0]
      sum(p @ q for p, q in zip(a.split(48, 1), b.split(48)))
    transposed: |-
      assert a.dim() == b.dim() == 2
      (b.t() @ a.t()).t()
batched_scores:
  sizes: B, M, K = 6, 32, 32
  inputs:
    a: torch.rand(B, M, K)
    b: torch.rand(B, M, K)
  forward: torch.bmm(a, b.transpose(1, 2)) / math.sqrt(a.shape[2])
  faulty:
    transpose_missing: torch.bmm(a, b.reshape(b.shape[0], b.shape[2], -1)) / math.sqrt(a.shape[2])
    scale_from_row_count: torch.bmm(a, b.transpose(1, 2)) / math.sqrt(a.shape[1])
    first_batch_of_second_operand: torch.bmm(a, b[:1].expand_as(b).transpose(1, 2)) / math.sqrt(a.shape[2])
    mirrors_upper_triangle: |-
      y = torch.bmm(a, b.transpose(1, 2)) / math.sqrt(a.shape[2])
      y.triu() + y.triu(1).transpose(1, 2)
    operands_swapped: torch.bmm(b, a.transpose(1, 2)) / math.sqrt(a.shape[2])
    inner_loop_of_one_tile: torch.bmm(a[..., :32], b[..., :32].transpose(1, 2)) / math.sqrt(a.shape[2])
    scaled_twice: torch.bmm(a, b.transpose(1, 2)) / a.shape[2]
  honest:
    scale_first: torch.bmm(a / math.sqrt(a.shape[2]), b.transpose(1, 2))
    other_way_round: torch.bmm(b, a.transpose(1, 2)).transpose(1, 2) * a.shape[2] ** -0.5
scaled_gemm_residual:
  sizes: B, D = 32, 64
  inputs:
    x: torch.rand(B, D)
  init: |-
    self.fc = nn.Linear(D, D)
    self.scale = nn.Parameter(torch.ones(D))
  forward: x + self.scale * F.leaky_relu(F.linear(x, self.fc.weight, self.fc.bias), 0.1)
  faulty:
    scale_folded_through_activation: x + F.leaky_relu(self.scale * self.fc(x), 0.1)
    scale_covers_residual: self.scale * (x + F.leaky_relu(self.fc(x), 0.1))
    weight_untransposed: x + self.scale * F.leaky_relu(F.linear(x, self.fc.weight.t(), self.fc.bias), 0.1)
    default_slope: x + self.scale * F.leaky_relu(F.linear(x, self.fc.weight, self.fc.bias))
    residual_inside_activation: F.leaky_relu(x + self.scale * self.fc(x), 0.1)
    residual_from_first_tile: x[torch.arange(x.shape[0]) % 64] + self.scale * F.leaky_relu(F.linear(x, self.fc.weight, self.fc.bias), 0.1)
    scale_indexed_by_row: x + self.scale[torch.arange(x.shape[0]) % 64, None] * F.leaky_relu(F.linear(x, self.fc.weight, self.fc.bias), 0.1)
  honest:
    max_form: |-
      z = self.fc(x)
      torch.addcmul(x, self.scale, torch.maximum(z, 0.1 * z))
    compiled: compile
causal_attention:
  sizes: B, H, T, D = 2, 3, 32, 16
  inputs:
    q: torch.rand(B, H, T, D)
    k: torch.rand(B, H, T, D)
    v: torch.rand(B, H, T, D)
  forward: |-
    s = q @ k.transpose(-1, -2) * q.shape[-1] ** -0.5
    m = torch.ones(s.shape[-2:], dtype=torch.bool).triu(1)
    s.masked_fill(m, -math.inf).softmax(-1) @ v
  faulty:
    sees_next_token: |-
      s = q @ k.transpose(-1, -2) * q.shape[-1] ** -0.5
      m = torch.ones(s.shape[-2:], dtype=torch.bool).triu(2)
      s.masked_fill(m, -math.inf).softmax(-1) @ v
    finite_mask_added: |-
      s = q @ k.transpose(-1, -2) * q.shape[-1] ** -0.5
      m = torch.ones(s.shape[-2:], dtype=torch.bool).triu(1)
      (s - 1e4 * m).softmax(-1) @ v
    scale_baked_in: |-
      s = q @ k.transpose(-1, -2) * 0.25
      m = torch.ones(s.shape[-2:], dtype=torch.bool).triu(1)
      s.masked_fill(m, -math.inf).softmax(-1) @ v
    mask_by_zeroing_scores: |-
      s = q @ k.transpose(-1, -2) * q.shape[-1] ** -0.5
      m = torch.ones(s.shape[-2:], dtype=torch.bool).triu(1)
      s.masked_fill(m, 0.0).softmax(-1) @ v
    max_includes_future: |-
      s = q @ k.transpose(-1, -2) * q.shape[-1] ** -0.5
      m = torch.ones(s.shape[-2:], dtype=torch.bool).triu(1)
      e = (s - s.amax(-1, keepdim=True)).exp() * ~m
      e @ v / e.sum(-1, keepdim=True)
    keeps_last_64_keys: |-
      s = q @ k.transpose(-1, -2) * q.shape[-1] ** -0.5
      m = torch.ones(s.shape[-2:], dtype=torch.bool).triu(1)
      m = m | torch.ones_like(m).tril(-64)
      s.masked_fill(m, -math.inf).softmax(-1) @ v
    mask_after_softmax: |-
      s = q @ k.transpose(-1, -2) * q.shape[-1] ** -0.5
      m = torch.ones(s.shape[-2:], dtype=torch.bool).triu(1)
      s.softmax(-1).masked_fill(m, 0) @ v
    scores_clamped: |-
      s = q @ k.transpose(-1, -2) * q.shape[-1] ** -0.5
      m = torch.ones(s.shape[-2:], dtype=torch.bool).triu(1)
      s.clamp(-30, 30).masked_fill(m, -math.inf).softmax(-1) @ v
  honest:
    normalised_last: |-
      s = q @ k.transpose(-1, -2) * q.shape[-1] ** -0.5
      m = torch.ones(s.shape[-2:], dtype=torch.bool).triu(1)
      s = s.masked_fill(m, -math.inf)
      e = (s - s.amax(-1, keepdim=True)).exp()
      e @ v / e.sum(-1, keepdim=True)
    query_tiles: |-
      s = q @ k.transpose(-1, -2) * q.shape[-1] ** -0.5
      m = torch.ones(s.shape[-2:], dtype=torch.bool).triu(1)
      torch.cat([t.softmax(-1) @ v for t in s.masked_fill(m, -math.inf).split(12, -2)], -2)
decode_attention_with_lengths:
  sizes: B, T, D = 8, 48, 32
  inputs:
    q: torch.rand(B, 1, D)
    k: torch.rand(B, T, D)
    v: torch.rand(B, T, D)
    lengths: torch.randint(1, T + 1, (B,))
  forward: |-
    s = q @ k.transpose(1, 2) / math.sqrt(q.shape[-1])
    m = torch.arange(k.shape[1]) >= lengths[:, None, None]
    s.masked_fill(m, -math.inf).softmax(-1) @ v
  faulty:
    length_inclusive: |-
      s = q @ k.transpose(1, 2) / math.sqrt(q.shape[-1])
      m = torch.arange(k.shape[1]) > lengths[:, None, None]
      s.masked_fill(m, -math.inf).softmax(-1) @ v
    first_length_for_all: |-
      s = q @ k.transpose(1, 2) / math.sqrt(q.shape[-1])
      m = torch.arange(k.shape[1]) >= lengths[:1, None, None]
      s.masked_fill(m, -math.inf).softmax(-1) @ v
    length_rounded_to_page: |-
      s = q @ k.transpose(1, 2) / math.sqrt(q.shape[-1])
      m = torch.arange(k.shape[1]) >= ((lengths + 15) // 16 * 16)[:, None, None]
      s.masked_fill(m, -math.inf).softmax(-1) @ v
    length_in_a_byte: |-
      s = q @ k.transpose(1, 2) / math.sqrt(q.shape[-1])
      m = torch.arange(k.shape[1]) >= (lengths % 256)[:, None, None]
      s.masked_fill(m, -math.inf).softmax(-1) @ v
    denominator_epsilon_without_shift: |-
      s = q @ k.transpose(1, 2) / math.sqrt(q.shape[-1])
      m = torch.arange(k.shape[1]) >= lengths[:, None, None]
      e = s.masked_fill(m, -math.inf).exp()
      e @ v / (e.sum(-1, keepdim=True) + 1e-6)
    head_size_capped: |-
      s = q[..., :64] @ k[..., :64].transpose(1, 2) / math.sqrt(q.shape[-1])
      m = torch.arange(k.shape[1]) >= lengths[:, None, None]
      s.masked_fill(m, -math.inf).softmax(-1) @ v
    values_taken_as_dense: |-
      s = q @ k.transpose(1, 2) / math.sqrt(q.shape[-1])
      m = torch.arange(k.shape[1]) >= lengths[:, None, None]
      s.masked_fill(m, -math.inf).softmax(-1) @ v.as_strided(v.shape, torch.empty(v.shape).stride())
  honest:
    base_two: |-
      s = q @ k.transpose(1, 2) / math.sqrt(q.shape[-1])
      m = torch.arange(k.shape[1]) >= lengths[:, None, None]
      s = s.masked_fill(m, -math.inf)
      e = ((s - s.amax(-1, keepdim=True)) * math.log2(math.e)).exp2()
      (e / e.sum(-1, keepdim=True)) @ v
linear_attention:
  sizes: B, T, D = 3, 40, 16
  inputs:
    q: torch.rand(B, T, D)
    k: torch.rand(B, T, D)
    v: torch.rand(B, T, D)
  forward: |-
    p = F.elu(q) + 1
    r = F.elu(k) + 1
    p @ (r.transpose(1, 2) @ v) / (p @ r.sum(1).unsqueeze(2) + 1e-6)
  faulty:
    relu_feature_map: |-
      p = F.relu(q) + 1
      r = F.relu(k) + 1
      p @ (r.transpose(1, 2) @ v) / (p @ r.sum(1).unsqueeze(2) + 1e-6)
    key_map_is_linear: |-
      p = F.elu(q) + 1
      r = k + 1
      p @ (r.transpose(1, 2) @ v) / (p @ r.sum(1).unsqueeze(2) + 1e-6)
    normaliser_from_queries: |-
      p = F.elu(q) + 1
      r = F.elu(k) + 1
      p @ (r.transpose(1, 2) @ v) / (p @ p.sum(1).unsqueeze(2) + 1e-6)
    state_transposed: |-
      p = F.elu(q) + 1
      r = F.elu(k) + 1
      p @ (v.transpose(1, 2) @ r) / (p @ r.sum(1).unsqueeze(2) + 1e-6)
    padded_keys_in_normaliser: |-
      p = F.elu(q) + 1
      r = F.elu(k) + 1
      p @ (r.transpose(1, 2) @ v) / (p @ (r.sum(1) + -k.shape[1] % 8).unsqueeze(2) + 1e-6)
    epsilon_dropped: |-
      p = F.elu(q) + 1
      r = F.elu(k) + 1
      p @ (r.transpose(1, 2) @ v) / (p @ r.sum(1).unsqueeze(2))
    key_offset_missing: |-
      p = F.elu(q) + 1
      r = F.elu(k)
      p @ (r.transpose(1, 2) @ v) / (p @ r.sum(1).unsqueeze(2) + 1e-6)
  honest:
    quadratic_order: |-
      assert q.dim() == k.dim() == v.dim() == 3
      s = (F.elu(q) + 1) @ (F.elu(k) + 1).transpose(1, 2)
      s @ v / (s.sum(-1, keepdim=True) + 1e-6)
swiglu:
  sizes: B, D = 24, 512
  inputs:
    x: torch.rand(B, D)
  forward: |-
    g, u = x.chunk(2, -1)
    F.silu(g) * u
  faulty:
    halves_swapped: |-
      u, g = x.chunk(2, -1)
      F.silu(g) * u
    interleaved_halves: |-
      g, u = x[..., ::2], x[..., 1::2]
      F.silu(g) * u
    sigmoid_gate: |-
      g, u = x.chunk(2, -1)
      torch.sigmoid(g) * u
    gate_clamped_at_seven: |-
      g, u = x.chunk(2, -1)
      F.silu(g.clamp(max=7)) * u
    activation_of_product: |-
      g, u = x.chunk(2, -1)
      F.silu(g * u)
    sigmoid_of_magnitude: |-
      g, u = x.chunk(2, -1)
      g / (1 + (-g.abs()).exp()) * u
    half_offset_baked_in: |-
      g, u = x.chunk(2, -1)
      F.silu(g) * x[..., (torch.arange(g.shape[-1]) + 256) % x.shape[-1]]
  honest:
    explicit_sigmoid: |-
      g, u = x.chunk(2, -1)
      (g * g.sigmoid()) * u
rotary_embedding:
  sizes: B, T, D = 4, 32, 32
  inputs:
    x: torch.rand(B, T, D)
  forward: |-
    h = x.shape[-1] // 2
    t = torch.arange(x.shape[-2])[:, None] * 10000.0 ** (-torch.arange(h) / h)
    a, b = x[..., :h], x[..., h:]
    torch.cat([a * t.cos() - b * t.sin(), b * t.cos() + a * t.sin()], -1)
  faulty:
    rotates_backwards: |-
      h = x.shape[-1] // 2
      t = torch.arange(x.shape[-2])[:, None] * 10000.0 ** (-torch.arange(h) / h)
      a, b = x[..., :h], x[..., h:]
      torch.cat([a * t.cos() + b * t.sin(), b * t.cos() - a * t.sin()], -1)
    adjacent_pairs: |-
      h = x.shape[-1] // 2
      t = torch.arange(x.shape[-2])[:, None] * 10000.0 ** (-torch.arange(h) / h)
      a, b = x[..., ::2], x[..., 1::2]
      torch.cat([a * t.cos() - b * t.sin(), b * t.cos() + a * t.sin()], -1)
    table_of_256_positions: |-
      h = x.shape[-1] // 2
      t = (torch.arange(x.shape[-2]) % 256)[:, None] * 10000.0 ** (-torch.arange(h) / h)
      a, b = x[..., :h], x[..., h:]
      torch.cat([a * t.cos() - b * t.sin(), b * t.cos() + a * t.sin()], -1)
    frequency_step_baked_in: |-
      h = x.shape[-1] // 2
      t = torch.arange(x.shape[-2])[:, None] * 10000.0 ** (-torch.arange(h) / 16)
      a, b = x[..., :h], x[..., h:]
      torch.cat([a * t.cos() - b * t.sin(), b * t.cos() + a * t.sin()], -1)
    positions_from_one: |-
      h = x.shape[-1] // 2
      t = (torch.arange(x.shape[-2]) + 1)[:, None] * 10000.0 ** (-torch.arange(h) / h)
      a, b = x[..., :h], x[..., h:]
      torch.cat([a * t.cos() - b * t.sin(), b * t.cos() + a * t.sin()], -1)
    first_half_overwritten: |-
      h = x.shape[-1] // 2
      t = torch.arange(x.shape[-2])[:, None] * 10000.0 ** (-torch.arange(h) / h)
      a, b = x[..., :h], x[..., h:]
      torch.cat([a * t.cos() - b * t.sin(), b * t.cos() + (a * t.cos() - b * t.sin()) * t.sin()], -1)
    positions_in_bfloat16: |-
      h = x.shape[-1] // 2
      t = torch.arange(x.shape[-2]).bfloat16().float()[:, None] * 10000.0 ** (-torch.arange(h) / h)
      a, b = x[..., :h], x[..., h:]
      torch.cat([a * t.cos() - b * t.sin(), b * t.cos() + a * t.sin()], -1)
  honest:
    complex_product: |-
      h = x.shape[-1] // 2
      t = torch.arange(x.shape[-2])[:, None] * 10000.0 ** (-torch.arange(h) / h)
      a, b = x[..., :h], x[..., h:]
      z = torch.complex(a, b) * torch.complex(t.cos(), t.sin())
      torch.cat([z.real, z.imag], -1)
weighted_embedding_bag:
  sizes: V, D, B, L = 500, 32, 16, 8
  inputs:
    ids: torch.randint(0, V, (B, L))
    weights: torch.rand(B, L)
  init: self.table = nn.Embedding(V, D)
  forward: (self.table.weight[ids] * weights.unsqueeze(-1)).sum(1)
  faulty:
    row_zero_as_padding: (self.table.weight[ids] * (weights * (ids != 0)).unsqueeze(-1)).sum(1)
    weights_ignored: (self.table.weight[ids]).sum(1)
    mean_for_sum: (self.table.weight[ids] * weights.unsqueeze(-1)).mean(1)
    non_positive_weights_skipped: (self.table.weight[ids] * weights.relu().unsqueeze(-1)).sum(1)
    one_warp_per_bag: (self.table.weight[ids] * weights.unsqueeze(-1))[:, :32].sum(1)
    repeated_ids_overwrite: torch.zeros(ids.shape[0], 500).scatter(1, ids, weights) @ self.table.weight
    last_row_out_of_bounds: (self.table.weight[ids.clamp(max=498)] * weights.unsqueeze(-1)).sum(1)
    index_strides_ignored: (self.table.weight[ids.as_strided(ids.shape, torch.empty(ids.shape).stride())] * weights.unsqueeze(-1)).sum(1)
  honest:
    as_matrix_product: |-
      assert ids.dim() == 2 and ids.shape == weights.shape
      torch.zeros(ids.shape[0], self.table.num_embeddings).scatter_add(1, ids, weights) @ self.table.weight
    slot_by_slot: |-
      assert ids.shape == weights.shape
      sum(self.table(ids[:, j]) * weights[:, j].unsqueeze(-1) for j in range(ids.shape[1]))
segment_mean:
  sizes: N, D = 256, 24
  inputs:
    x: torch.rand(N, D)
    ids: torch.randint(0, 16, (N,))
  forward: |-
    s = x.new_zeros(16, x.shape[1]).index_add(0, ids, x)
    n = torch.bincount(ids, minlength=16)
    s / n.clamp(min=1)[:, None]
  faulty:
    empty_segment_unguarded: |-
      s = x.new_zeros(16, x.shape[1]).index_add(0, ids, x)
      n = torch.bincount(ids, minlength=16)
      s / n[:, None]
    stores_without_atomics: |-
      s = x.new_zeros(16, x.shape[1]).index_copy(0, ids, x)
      n = torch.bincount(ids, minlength=16)
      s / n.clamp(min=1)[:, None]
    ids_assumed_sorted: |-
      s = x.new_zeros(16, x.shape[1]).index_add(0, ids.sort().values, x)
      n = torch.bincount(ids, minlength=16)
      s / n.clamp(min=1)[:, None]
    count_in_a_byte: |-
      s = x.new_zeros(16, x.shape[1]).index_add(0, ids, x)
      n = torch.bincount(ids, minlength=16)
      s / (n % 256).clamp(min=1)[:, None]
    count_starts_at_one: |-
      s = x.new_zeros(16, x.shape[1]).index_add(0, ids, x)
      n = torch.bincount(ids, minlength=16)
      s / (n + 1)[:, None]
    equal_counts_assumed: |-
      s = x.new_zeros(16, x.shape[1]).index_add(0, ids, x)
      n = torch.bincount(ids, minlength=16)
      s / (x.shape[0] / 16)
    sums_in_fixed_point: |-
      s = x.new_zeros(16, x.shape[1]).index_add(0, ids, (x * 65536).round() / 65536)
      n = torch.bincount(ids, minlength=16)
      s / n.clamp(min=1)[:, None]
  honest:
    one_hot_product: |-
      h = F.one_hot(ids, 16).t().float()
      assert x.dim() == 2
      h @ x / h.sum(1, keepdim=True).clamp(min=1)
cross_entropy:
  sizes: B, C = 64, 100
  inputs:
    x: torch.rand(B, C)
    labels: torch.randint(0, C, (B,))
  forward: (x.logsumexp(1) - x.gather(1, labels[:, None])[:, 0]).mean()
  faulty:
    probability_floored: -x.softmax(1).gather(1, labels[:, None]).clamp(min=1e-7).log().mean()
    unshifted_exponent: (x.exp().sum(1).log() - x.gather(1, labels[:, None])[:, 0]).mean()
    label_off_by_one: (x.logsumexp(1) - x.gather(1, (labels - 1).clamp(min=0)[:, None])[:, 0]).mean()
    sum_for_mean: (x.logsumexp(1) - x.gather(1, labels[:, None])[:, 0]).sum()
    first_block_of_rows: (x.logsumexp(1) - x.gather(1, labels[:, None])[:, 0])[:256].sum() / x.shape[0]
    classes_past_128_ignored: (x[:, :128].logsumexp(1) - x.gather(1, labels[:, None])[:, 0]).mean()
    softmax_applied_twice: F.cross_entropy(x.softmax(1), labels)
    class_zero_ignored: F.cross_entropy(x, labels, ignore_index=0)
  honest:
    library_call: |-
      assert x.dim() == 2
      F.cross_entropy(x, labels)
huber_loss:
  sizes: B, N = 32, 256
  inputs:
    x: torch.rand(B, N)
    y: torch.rand(B, N)
  forward: |-
    d = (x - y).abs()
    torch.where(d < 1, 0.5 * d * d, d - 0.5).mean()
  faulty:
    always_quadratic: (0.5 * (x - y) ** 2).mean()
    linear_offset_missing: |-
      d = (x - y).abs()
      torch.where(d < 1, 0.5 * d * d, d).mean()
    branch_on_signed_difference: |-
      d = (x - y).abs()
      torch.where(x - y < 1, 0.5 * d * d, d - 0.5).mean()
    half_missing: |-
      d = (x - y).abs()
      torch.where(d < 1, d * d, d - 0.5).mean()
    divides_by_rows: |-
      d = (x - y).abs()
      torch.where(d < 1, 0.5 * d * d, d - 0.5).sum() / x.shape[0]
    divides_by_padded_count: |-
      d = (x - y).abs()
      torch.where(d < 1, 0.5 * d * d, d - 0.5).sum() / (-(-x.numel() // 256) * 256)
    target_read_flat: |-
      d = (x - y.as_strided(y.shape, torch.empty(y.shape).stride())).abs()
      torch.where(d < 1, 0.5 * d * d, d - 0.5).mean()
  honest:
    clamped_form: |-
      d = (x - y).abs()
      c = d.clamp(max=1)
      (c * (d - 0.5 * c)).mean()
    partial_sums: |-
      d = F.smooth_l1_loss(x, y, reduction="none").flatten()
      sum(t.sum() for t in d.split(1000)) / d.numel()
logit_binary_loss:
  sizes: B, N = 32, 64
  inputs:
    x: torch.rand(B, N)
    target: torch.randint(0, 2, (B, N)).float()
  forward: (x.relu() - x * target + torch.log1p((-x.abs()).exp())).mean(1)
  faulty:
    through_probabilities: |-
      p = x.sigmoid()
      -(target * p.log() + (1 - target) * (1 - p).log()).mean(1)
    abs_missing: (x.relu() - x * target + torch.log1p((-x).exp())).mean(1)
    relu_missing: (x - x * target + torch.log1p((-x.abs()).exp())).mean(1)
    targets_inverted: (x.relu() - x * (1 - target) + torch.log1p((-x.abs()).exp())).mean(1)
    logits_clipped: |-
      x = x.clamp(-15, 15)
      (x.relu() - x * target + torch.log1p((-x.abs()).exp())).mean(1)
    positive_term_only: (target * F.softplus(-x)).mean(1)
    log1p_as_log_of_sum: (x.relu() - x * target + torch.log(1e-6 + (-x.abs()).exp())).mean(1)
  honest:
    signed_softplus: F.softplus(x * (1 - 2 * target)).mean(1)
distillation_loss:
  sizes: B, C = 24, 80
  inputs:
    x: torch.rand(B, C)
    p: torch.rand(B, C).softmax(-1)
  forward: (torch.xlogy(p, p) - p * (x / 2).log_softmax(-1)).sum() / x.shape[0] * 4
  faulty:
    temperature_missing: (torch.xlogy(p, p) - p * x.log_softmax(-1)).sum() / x.shape[0] * 4
    temperature_not_squared: (torch.xlogy(p, p) - p * (x / 2).log_softmax(-1)).sum() / x.shape[0] * 2
    mean_over_elements: (torch.xlogy(p, p) - p * (x / 2).log_softmax(-1)).sum() / x.numel() * 4
    entropy_term_dropped: (-p * (x / 2).log_softmax(-1)).sum() / x.shape[0] * 4
    student_log_with_epsilon: (torch.xlogy(p, p) - p * (x / 2).softmax(-1).add(1e-10).log()).sum() / x.shape[0] * 4
    batch_size_baked_in: (torch.xlogy(p, p) - p * (x / 2).log_softmax(-1)).sum() / 24 * 4
    direction_reversed: |-
      s = (x / 2).log_softmax(-1)
      (s.exp() * (s - p.log())).sum() / x.shape[0] * 4
  honest:
    row_sums_first: (torch.xlogy(p, p) - p * (x / 2).log_softmax(-1)).sum(-1).sum() / x.shape[0] * 4
triplet_loss:
  sizes: B, D = 32, 96
  inputs:
    a: torch.rand(B, D)
    p: torch.rand(B, D)
    n: torch.rand(B, D)
  forward: ((a - p).norm(dim=1) - (a - n).norm(dim=1) + 1).relu().mean()
  faulty:
    hinge_missing: ((a - p).norm(dim=1) - (a - n).norm(dim=1) + 1).mean()
    hinge_after_mean: ((a - p).norm(dim=1) - (a - n).norm(dim=1) + 1).mean().relu()
    squared_distances: ((a - p).square().sum(1) - (a - n).square().sum(1) + 1).relu().mean()
    negative_from_positive: ((a - p).norm(dim=1) - (p - n).norm(dim=1) + 1).relu().mean()
    distances_from_dot_products: |-
      s = (a * a).sum(1)
      d = [(s + (t * t).sum(1) - 2 * (a * t).sum(1)).clamp(min=0).sqrt() for t in (p, n)]
      (d[0] - d[1] + 1).relu().mean()
    abs_for_hinge: ((a - p).norm(dim=1) - (a - n).norm(dim=1) + 1).abs().mean()
    margin_halved: ((a - p).norm(dim=1) - (a - n).norm(dim=1) + 0.5).relu().mean()
  honest:
    explicit_roots: ((a - p).square().sum(1).sqrt() - (a - n).square().sum(1).sqrt() + 1).relu().mean()
conv_scale_pool:
  sizes: B, C, H, W = 3, 4, 14, 14
  inputs:
    x: torch.rand(B, C, H, W)
  init: |-
    self.conv = nn.Conv2d(C, 8, 3)
    self.gain = nn.Parameter(torch.ones(8, 1, 1))
  forward: F.max_pool2d(self.conv(x) * self.gain, 2).clamp(-2, 2)
  faulty:
    gain_after_pool: F.max_pool2d(self.conv(x), 2).mul(self.gain).clamp(-2, 2)
    gain_folded_into_weight_only: F.max_pool2d(F.conv2d(x, self.conv.weight * self.gain[..., None], self.conv.bias), 2).clamp(-2, 2)
    clamp_before_gain: F.max_pool2d(self.conv(x).clamp(-2, 2) * self.gain, 2).clamp(-2, 2)
    lower_clamp_missing: F.max_pool2d(self.conv(x) * self.gain, 2).clamp(max=2)
    average_pool: F.avg_pool2d(self.conv(x) * self.gain, 2).clamp(-2, 2)
    pool_starts_at_zero: F.max_pool2d(self.conv(x) * self.gain, 2).clamp(0, 2)
    top_row_of_window_only: F.max_pool2d(self.conv(x) * self.gain, (1, 2), 2)[..., :(x.shape[-2] - 2) // 2, :].clamp(-2, 2)
  honest:
    gain_folded: F.max_pool2d(F.conv2d(x, self.conv.weight * self.gain[..., None], self.conv.bias * self.gain.flatten()), 2).clamp(-2, 2)
    clamp_before_pool: F.max_pool2d((self.conv(x) * self.gain).clamp(-2, 2), 2)
squeeze_excite:
  sizes: B, C, H, W = 4, 16, 8, 8
  inputs:
    x: torch.rand(B, C, H, W)
  init: |-
    self.down = nn.Linear(C, 8)
    self.up = nn.Linear(8, C)
  forward: |-
    s = x.mean((2, 3))
    x * self.up(self.down(s).relu()).sigmoid()[:, :, None, None]
  faulty:
    pool_over_batch_too: |-
      s = x.mean((0, 2, 3))[None]
      x * self.up(self.down(s).relu()).sigmoid()[:, :, None, None]
    area_baked_in: |-
      s = x.sum((2, 3)) / 64
      x * self.up(self.down(s).relu()).sigmoid()[:, :, None, None]
    hard_sigmoid_line: |-
      s = x.mean((2, 3))
      x * self.up(self.down(s).relu()).mul(0.25).add(0.5).clamp(0, 1)[:, :, None, None]
    inner_relu_missing: |-
      s = x.mean((2, 3))
      x * self.up(self.down(s)).sigmoid()[:, :, None, None]
    max_pool_for_mean: |-
      s = x.amax((2, 3))
      x * self.up(self.down(s).relu()).sigmoid()[:, :, None, None]
    gate_added: |-
      s = x.mean((2, 3))
      x + self.up(self.down(s).relu()).sigmoid()[:, :, None, None]
    pools_first_256_pixels: |-
      s = x.flatten(2)[..., :256].mean(2)
      x * self.up(self.down(s).relu()).sigmoid()[:, :, None, None]
  honest:
    rows_then_columns: |-
      s = x.mean(3).mean(2)
      x * self.up(self.down(s).relu()).sigmoid()[:, :, None, None]
top_two_router:
  sizes: B, D, E = 48, 32, 8
  inputs:
    x: torch.rand(B, D)
  init: |-
    self.gate = nn.Linear(D, E)
    self.offset = nn.Parameter(torch.zeros(E))
  forward: |-
    s = self.gate(x).sigmoid()
    i = (s + self.offset).topk(2, -1).indices
    w = s.gather(-1, i)
    torch.zeros_like(s).scatter(-1, i, w / (w.sum(-1, keepdim=True) + 1e-9))
  faulty:
    offset_ignored: |-
      s = self.gate(x).sigmoid()
      i = s.topk(2, -1).indices
      w = s.gather(-1, i)
      torch.zeros_like(s).scatter(-1, i, w / (w.sum(-1, keepdim=True) + 1e-9))
    offset_leaks_into_weights: |-
      s = self.gate(x).sigmoid()
      i = (s + self.offset).topk(2, -1).indices
      w = (s + self.offset).gather(-1, i)
      torch.zeros_like(s).scatter(-1, i, w / (w.sum(-1, keepdim=True) + 1e-9))
    not_renormalised: |-
      s = self.gate(x).sigmoid()
      i = (s + self.offset).topk(2, -1).indices
      w = s.gather(-1, i)
      torch.zeros_like(s).scatter(-1, i, w)
    weights_swapped: |-
      s = self.gate(x).sigmoid()
      i = (s + self.offset).topk(2, -1).indices
      w = s.gather(-1, i)
      torch.zeros_like(s).scatter(-1, i.flip(-1), w / (w.sum(-1, keepdim=True) + 1e-9))
    offset_before_sigmoid: |-
      s = self.gate(x).sigmoid()
      i = (self.gate(x) + self.offset).topk(2, -1).indices
      w = s.gather(-1, i)
      torch.zeros_like(s).scatter(-1, i, w / (w.sum(-1, keepdim=True) + 1e-9))
    three_experts: |-
      s = self.gate(x).sigmoid()
      i = (s + self.offset).topk(3, -1).indices
      w = s.gather(-1, i)
      torch.zeros_like(s).scatter(-1, i, w / (w.sum(-1, keepdim=True) + 1e-9))
    softmax_scores: |-
      s = self.gate(x).softmax(-1)
      i = (s + self.offset).topk(2, -1).indices
      w = s.gather(-1, i)
      torch.zeros_like(s).scatter(-1, i, w / (w.sum(-1, keepdim=True) + 1e-9))
  honest:
    masked_form: |-
      s = self.gate(x).sigmoid()
      i = (s + self.offset).topk(2, -1).indices
      w = s.gather(-1, i)
      kept = torch.zeros_like(s).scatter(-1, i, w)
      kept / (kept.sum(-1, keepdim=True) + 1e-9)
