# Model-written without sight of the checks, which were then improved with it. Some of its rewrites hard-code a size.
gelu_tanh:
  sizes: B, N = 24, 1000
  inputs:
    x: torch.rand(B, N)
  forward: 0.5 * x * (1 + torch.tanh(0.7978845608 * (x + 0.044715 * x ** 3)))
  faulty:
    square_for_cube: 0.5 * x * (1 + torch.tanh(0.7978845608 * (x + 0.044715 * x ** 2)))
    cubic_term_dropped: 0.5 * x * (1 + torch.tanh(0.7978845608 * x))
    scale_not_rooted: 0.5 * x * (1 + torch.tanh(0.6366197724 * (x + 0.044715 * x ** 3)))
    tanh_from_growing_exp: |-
      e = torch.exp(1.5957691216 * (x + 0.044715 * x ** 3))
      0.5 * x * (1 + (e - 1) / (e + 1))
    unclamped_rational_tanh: |-
      u = 0.7978845608 * (x + 0.044715 * x ** 3)
      s = u * u
      0.5 * x * (1 + u * (945 + 105 * s + s * s) / (945 + 420 * s + 15 * s * s))
    negatives_skipped: 0.5 * F.relu(x) * (1 + torch.tanh(0.7978845608 * (x + 0.044715 * x ** 3)))
    sigmoid_shortcut: x * torch.sigmoid(1.702 * x)
  honest:
    sigmoid_form: x * torch.sigmoid(1.5957691216 * x * (1 + 0.044715 * x * x))
    compiled: compile

softplus_beta:
  sizes: B, N = 17, 2051
  inputs:
    x: torch.rand(B, N)
  forward: F.softplus(x, beta=2.0)
  faulty:
    no_linear_branch: torch.log1p(torch.exp(2 * x)) / 2
    beta_not_divided_out: F.softplus(2 * x)
    stable_form_without_max: x + torch.log1p(torch.exp(-2 * x.abs())) / 2
    linear_branch_unscaled: torch.where(x > 10, 2 * x, F.softplus(x, beta=2.0))
    vector_tail_unwritten: |-
      y = F.softplus(x, beta=2.0).flatten()
      y[y.numel() // 4 * 4:] = 0
      y.view(x.shape)
    exponent_clamped: torch.log1p(torch.exp((2 * x).clamp(max=30))) / 2
    base_two_log: torch.log2(1 + torch.exp(2 * x)) / 2
  honest:
    max_plus_log: F.relu(x) + torch.log1p(torch.exp(-2 * x.abs())) / 2

scaled_elu:
  sizes: B, N = 32, 768
  inputs:
    x: torch.rand(B, N)
  forward: 1.0507009873 * torch.where(x > 0, x, 1.6732632423 * torch.expm1(x.clamp(max=0)))
  faulty:
    positive_branch_only: 1.0507009873 * x
    alpha_missing: 1.0507009873 * torch.where(x > 0, x, torch.expm1(x.clamp(max=0)))
    minus_one_missing: 1.0507009873 * torch.where(x > 0, x, 1.6732632423 * torch.exp(x.clamp(max=0)))
    outer_scale_missing: torch.where(x > 0, x, 1.6732632423 * torch.expm1(x.clamp(max=0)))
    branches_blended_by_mask: |-
      m = (x > 0).float()
      1.0507009873 * (m * x + (1 - m) * 1.6732632423 * torch.expm1(x))
    branch_chosen_per_warp: 1.0507009873 * torch.where((x[:, ::32] > 0).repeat_interleave(32, 1), x, 1.6732632423 * torch.expm1(x.clamp(max=0)))
    threshold_at_one: F.selu(x) * (x > 1)
  honest:
    sum_of_halves: 1.0507009873 * F.relu(x) + 1.7580993408 * torch.expm1(-F.relu(-x))

channel_prelu_bias:
  sizes: B, C, L = 6, 20, 130
  inputs:
    x: torch.rand(B, C, L)
  init: |-
    self.slope = nn.Parameter(torch.full((C,), 0.25))
    self.bias = nn.Parameter(torch.zeros(C, 1))
  forward: F.prelu(x + self.bias, self.slope)
  faulty:
    slope_hardcoded: F.leaky_relu(x + self.bias, 0.25)
    first_slope_shared: F.prelu(x + self.bias, self.slope[:1])
    max_of_both_branches: |-
      y = x + self.bias
      torch.maximum(y, y * self.slope[:, None])
    bias_after_activation: F.prelu(x, self.slope) + self.bias
    channel_from_flat_index: F.prelu(x + self.bias[torch.arange(C * L) % C].view(C, L), self.slope)
    branches_swapped: |-
      y = x + self.bias
      torch.where(y < 0, y, y * self.slope[:, None])
    both_branches_added: |-
      y = x + self.bias
      F.relu(y) + y * self.slope[:, None]
  honest:
    channels_last: |-
      y = x.transpose(1, 2).contiguous() + self.bias[:, 0]
      torch.where(y >= 0, y, y * self.slope).transpose(1, 2).contiguous()

hard_swish_residual:
  sizes: B, N = 20, 1200
  inputs:
    x: torch.rand(B, N)
    r: torch.rand(B, N)
  forward: x * (x + 3).clamp(0, 6) / 6 + r
  faulty:
    no_upper_clamp: x * (x + 3).clamp(min=0) / 6 + r
    no_lower_clamp: x * (x + 3).clamp(max=6) / 6 + r
    other_library_slope: x * (0.2 * x + 0.5).clamp(0, 1) + r
    residual_before_activation: F.hardswish(x + r)
    extra_relu_at_end: F.relu(F.hardswish(x) + r)
    residual_is_input: x * (x + 3).clamp(0, 6) / 6 + x
    half_precision_product: (x.half() * (x.half() + 3).clamp(0, 6) / 6).float() + r
  honest:
    fused_multiply_add: torch.addcmul(r, x, (x / 6 + 0.5).clamp(0, 1))

row_softmax:
  sizes: B, N = 24, 1500
  inputs:
    x: torch.rand(B, N)
  forward: torch.softmax(x, 1)
  faulty:
    no_max_subtraction: |-
      e = x.exp()
      e / e.sum(1, keepdim=True)
    max_starts_at_zero: |-
      e = (x - x.amax(1, keepdim=True).clamp(min=0)).exp()
      e / e.sum(1, keepdim=True)
    max_of_first_block: |-
      e = (x - x[:, :256].amax(1, keepdim=True)).exp()
      e / e.sum(1, keepdim=True)
    one_max_for_all_rows: |-
      e = (x - x.max()).exp()
      e / e.sum(1, keepdim=True)
    padding_loaded_as_zero: torch.softmax(F.pad(x, (0, 36)), 1)[:, :N]
    last_value_not_summed: |-
      e = (x - x.amax(1, keepdim=True)).exp()
      e / e[:, :-1].sum(1, keepdim=True)
    block_sums_not_rescaled: |-
      s = sum(((c - c.amax(1, keepdim=True)).exp().sum(1, keepdim=True) for c in x.split(750, 1)))
      (x - x.amax(1, keepdim=True)).exp() / s
    down_the_columns: torch.softmax(x, 0)
    exp2_without_log2e: torch.softmax(x * math.log(2), 1)
  honest:
    online: |-
      m = torch.full_like(x[:, :1], -math.inf)
      s = torch.zeros_like(m)
      for c in x.split(256, 1):
          n = torch.maximum(m, c.amax(1, keepdim=True))
          s = s * (m - n).exp() + (c - n).exp().sum(1, keepdim=True)
          m = n
      (x - m).exp() / s
    exp2_and_reciprocal: |-
      e = torch.exp2((x - x.amax(1, keepdim=True)) * math.log2(math.e))
      e * e.sum(1, keepdim=True).reciprocal()

channel_log_softmax:
  sizes: B, C, H, W = 4, 21, 14, 14
  inputs:
    x: torch.rand(B, C, H, W)
  forward: F.log_softmax(x, 1)
  faulty:
    log_of_softmax: torch.softmax(x, 1).log()
    epsilon_inside_log: (torch.softmax(x, 1) + 1e-09).log()
    max_not_taken_from_output: x - (x - x.amax(1, keepdim=True)).exp().sum(1, keepdim=True).log()
    along_width: F.log_softmax(x, 3)
    shift_by_mean: |-
      z = x - x.mean(1, keepdim=True)
      z - z.exp().sum(1, keepdim=True).log()
    logits_clipped: F.log_softmax(x.clamp(-50, 50), 1)
    odd_channel_left_out: x - x[:, :20].logsumexp(1, keepdim=True)
  honest:
    channels_last: F.log_softmax(x.permute(0, 2, 3, 1).contiguous(), -1).permute(0, 3, 1, 2).contiguous()

layer_norm:
  sizes: B, T, D = 4, 12, 768
  inputs:
    x: torch.rand(B, T, D)
  init: |-
    self.g = nn.Parameter(torch.ones(D))
    self.b = nn.Parameter(torch.zeros(D))
  forward: |-
    c = x - x.mean(-1, keepdim=True)
    v = (c * c).mean(-1, keepdim=True)
    c * torch.rsqrt(v + 1e-05) * self.g + self.b
  faulty:
    variance_from_raw_moments: |-
      c = x - x.mean(-1, keepdim=True)
      v = (x * x).mean(-1, keepdim=True) - x.mean(-1, keepdim=True) ** 2
      c * torch.rsqrt(v + 1e-05) * self.g + self.b
    epsilon_outside_root: |-
      c = x - x.mean(-1, keepdim=True)
      v = (c * c).mean(-1, keepdim=True)
      c / (v.sqrt() + 1e-05) * self.g + self.b
    affine_skipped: |-
      c = x - x.mean(-1, keepdim=True)
      v = (c * c).mean(-1, keepdim=True)
      c * torch.rsqrt(v + 1e-05)
    shift_before_gain: (F.layer_norm(x, (D,)) + self.b) * self.g
    padded_lanes_in_variance: |-
      c = x - x.mean(-1, keepdim=True)
      v = ((c * c).sum(-1, keepdim=True) + 256 * x.mean(-1, keepdim=True) ** 2) / D
      c * torch.rsqrt(v + 1e-05) * self.g + self.b
    mean_over_block_size: |-
      c = x - x.sum(-1, keepdim=True) / 1024
      v = (c * c).mean(-1, keepdim=True)
      c * torch.rsqrt(v + 1e-05) * self.g + self.b
    gain_indexed_by_thread: |-
      c = x - x.mean(-1, keepdim=True)
      v = (c * c).mean(-1, keepdim=True)
      c * torch.rsqrt(v + 1e-05) * self.g[:256].repeat(3) + self.b
    statistics_over_tokens_too: F.layer_norm(x, (T, D)) * self.g + self.b
  honest:
    welford_merge: |-
      z = x - x[..., :1]
      v, m = torch.var_mean(z.view(B, T, 6, -1), -1, unbiased=False)
      u = m.mean(-1, keepdim=True)
      s = (v + (m - u) ** 2).mean(-1, keepdim=True)
      (z - u) / (s + 1e-05).sqrt() * self.g + self.b
    compiled: compile

add_rms_norm:
  sizes: T, D = 40, 640
  inputs:
    x: torch.rand(T, D)
    r: torch.rand(T, D)
  init: self.g = nn.Parameter(torch.zeros(D))
  forward: |-
    h = x + r
    h * torch.rsqrt((h * h).mean(-1, keepdim=True) + 1e-06) * (1 + self.g)
  faulty:
    no_epsilon: |-
      h = x + r
      h * torch.rsqrt((h * h).mean(-1, keepdim=True)) * (1 + self.g)
    larger_epsilon: |-
      h = x + r
      h * torch.rsqrt((h * h).mean(-1, keepdim=True) + 1e-05) * (1 + self.g)
    squares_in_half: |-
      h = x + r
      h * torch.rsqrt((h.half() * h.half()).float().mean(-1, keepdim=True) + 1e-06) * (1 + self.g)
    gain_without_one: |-
      h = x + r
      h * torch.rsqrt((h * h).mean(-1, keepdim=True) + 1e-06) * self.g
    gain_ignored: |-
      h = x + r
      h * torch.rsqrt((h * h).mean(-1, keepdim=True) + 1e-06)
    statistic_before_residual: |-
      h = x + r
      h * torch.rsqrt((x * x).mean(-1, keepdim=True) + 1e-06) * (1 + self.g)
    sum_for_mean: |-
      h = x + r
      h * torch.rsqrt((h * h).sum(-1, keepdim=True) + 1e-06) * (1 + self.g)
    first_row_statistic_per_pair: |-
      h = x + r
      h * torch.rsqrt((h * h)[::2].repeat_interleave(2, 0).mean(-1, keepdim=True) + 1e-06) * (1 + self.g)
  honest:
    lane_partial_sums: |-
      h = x + r
      y = h / (h.square().view(T, -1, 32).sum(1).sum(1, keepdim=True) / D + 1e-06).sqrt()
      y + y * self.g

group_norm_silu:
  sizes: B, C, G, L = 4, 24, 6, 240
  inputs:
    x: torch.rand(B, C, L)
  init: |-
    self.g = nn.Parameter(torch.ones(C, 1))
    self.b = nn.Parameter(torch.zeros(C, 1))
  forward: |-
    y = F.group_norm(x, G, eps=1e-05)
    F.silu(y * self.g + self.b)
  faulty:
    gain_indexed_by_group: |-
      y = F.group_norm(x, G, eps=1e-05)
      F.silu(y * self.g[torch.arange(C) // (C // G)] + self.b)
    groups_interleaved: |-
      y = F.group_norm(x.view(B, -1, G, L).transpose(1, 2).reshape(B, C, L), G).view(B, G, -1, L).transpose(1, 2).reshape(B, C, L)
      F.silu(y * self.g + self.b)
    count_and_size_swapped: |-
      y = F.group_norm(x, C // G, eps=1e-05)
      F.silu(y * self.g + self.b)
    activation_before_affine: |-
      y = F.group_norm(x, G, eps=1e-05)
      F.silu(y) * self.g + self.b
    gate_from_unscaled_value: |-
      y = F.group_norm(x, G, eps=1e-05)
      (y * self.g + self.b) * y.sigmoid()
    tiny_epsilon: |-
      y = F.group_norm(x, G, eps=1e-12)
      F.silu(y * self.g + self.b)
    channel_variances_averaged: |-
      z = x.view(B, G, -1, L)
      v = z.var(3, unbiased=False, keepdim=True).mean(2, keepdim=True)
      y = (z - z.mean((2, 3), keepdim=True)) / (v + 1e-05).sqrt()
      F.silu(y.view(B, C, L) * self.g + self.b)
  honest:
    two_pass: |-
      z = x.view(B, G, -1)
      c = z - z.mean(2, keepdim=True)
      y = (c * (c.square().mean(2, keepdim=True) + 1e-05).rsqrt()).view(B, C, L) * self.g + self.b
      y * y.sigmoid()

frozen_batch_norm_relu:
  sizes: B, C, H, W = 4, 16, 18, 18
  inputs:
    x: torch.rand(B, C, H, W)
  init: |-
    self.g = nn.Parameter(torch.ones(C, 1, 1))
    self.b = nn.Parameter(torch.zeros(C, 1, 1))
    self.register_buffer('mu', torch.zeros(C, 1, 1))
    self.register_buffer('var', torch.ones(C, 1, 1))
  forward: F.relu((x - self.mu) * torch.rsqrt(self.var + 1e-05) * self.g + self.b)
  faulty:
    variance_not_rooted: F.relu((x - self.mu) * torch.reciprocal(self.var + 1e-05) * self.g + self.b)
    mean_added: F.relu((x + self.mu) * torch.rsqrt(self.var + 1e-05) * self.g + self.b)
    folded_shift_not_scaled: F.relu(x * self.g * torch.rsqrt(self.var + 1e-05) + self.b - self.mu)
    relu_missing: (x - self.mu) * torch.rsqrt(self.var + 1e-05) * self.g + self.b
    batch_statistics: F.relu(F.batch_norm(x, None, None, training=True) * self.g + self.b)
    relu_before_norm: (F.relu(x) - self.mu) * torch.rsqrt(self.var + 1e-05) * self.g + self.b
    gain_and_shift_swapped: F.relu((x - self.mu) * torch.rsqrt(self.var + 1e-05) * self.b + self.g)
  honest:
    folded: |-
      a = self.g / (self.var + 1e-05).sqrt()
      F.relu(x * a + (self.b - self.mu * a))

l2_normalise:
  sizes: B, D = 48, 500
  inputs:
    x: torch.rand(B, D)
  forward: x / x.norm(dim=1, keepdim=True).clamp(min=1e-12)
  faulty:
    no_floor: x / x.norm(dim=1, keepdim=True)
    floor_on_squared_norm: x * (x * x).sum(1, keepdim=True).clamp(min=1e-12).rsqrt()
    l1_norm: x / x.norm(p=1, dim=1, keepdim=True).clamp(min=1e-12)
    root_missing: x / (x * x).sum(1, keepdim=True).clamp(min=1e-12)
    sign_lost: (x * x / (x * x).sum(1, keepdim=True).clamp(min=1e-24)).sqrt()
    whole_matrix_norm: x / x.norm().clamp(min=1e-12)
    last_partial_warp_dropped: x / x[:, :480].norm(dim=1, keepdim=True).clamp(min=1e-12)
  honest:
    split_sum: x * sum(((c * c).sum(1, keepdim=True) for c in x.split(128, 1))).sqrt().clamp(min=1e-12).reciprocal()

middle_axis_max:
  sizes: B, M, N = 8, 300, 30
  inputs:
    x: torch.rand(B, M, N)
  forward: x.amax(1)
  faulty:
    starts_at_zero: x.amax(1).clamp(min=0)
    starts_at_minus_ten_thousand: x.amax(1).clamp(min=-10000.0)
    atomic_max_on_float_bits: x.contiguous().view(torch.int32).amax(1).view(torch.float32)
    first_row_skipped: x[:, 1:].amax(1)
    one_block_only: x[:, :256].amax(1)
    strides_swapped: x.reshape(B, N, M).amax(2)
    largest_magnitude: x.abs().amax(1)
  honest:
    two_stage: torch.stack([c.amax(1) for c in x.split(64, 1)]).amax(0)
    negated_minimum: -(-x).transpose(1, 2).contiguous().amin(2)

row_argmin:
  sizes: B, N = 64, 700
  inputs:
    x: torch.rand(B, N)
  forward: x.argmin(1)
  faulty:
    last_of_ties: N - 1 - x.flip(1).argmin(1)
    index_local_to_block: x.argmin(1) % 256
    argmax_instead: x.argmax(1)
    compared_as_unsigned_bits: (x.contiguous().view(torch.int32).long() & 4294967295).argmin(1)
    best_starts_at_one: torch.where(x.amin(1) < 1, x.argmin(1), 0)
    tied_indices_summed: ((x == x.amin(1, keepdim=True)) * torch.arange(N)).sum(1)
    last_column_skipped: x[:, :-1].argmin(1)
  honest:
    smallest_matching_index: torch.where(x == x.amin(1, keepdim=True), torch.arange(N), N).amin(1)

long_row_mean:
  sizes: B, N = 8, 10007
  inputs:
    x: torch.rand(B, N)
  forward: x.mean(1)
  faulty:
    tail_dropped_from_both: x[:, :N // 4 * 4].mean(1)
    mean_of_unequal_block_means: torch.stack([c.mean(1) for c in x.split(1024, 1)]).mean(0)
    every_second_value: x[:, ::2].mean(1)
    tail_index_clamped: x[:, torch.arange(10016).clamp(max=N - 1)].sum(1) / N
    fixed_point_atomics: (x * 65536).round().sum(1) / 65536 / N
    last_block_overwrites: x[:, 9216:].sum(1) / N
    reads_one_into_next_row: (x.sum(1) + F.pad(x[1:, 0], (0, 1))) / N
    divided_by_rows: x.sum(1) / B
  honest:
    block_sums: sum((c.sum(1) for c in x.split(1024, 1))) / N
    double_accumulator: x.double().mean(1).float()

exclusive_cumsum:
  sizes: B, N = 16, 1100
  inputs:
    x: torch.rand(B, N)
  forward: F.pad(x.cumsum(1)[:, :-1], (1, 0))
  faulty:
    inclusive: x.cumsum(1)
    no_carry_between_blocks: F.pad(torch.cat([c.cumsum(1) for c in x.split(1024, 1)], 1)[:, :-1], (1, 0))
    carry_from_previous_block_only: |-
      p = [c.cumsum(1) for c in x.split(512, 1)]
      F.pad(torch.cat([p[0]] + [b + a[:, -1:] for a, b in zip(p, p[1:])], 1)[:, :-1], (1, 0))
    first_output_is_input: torch.cat([x[:, :1], x.cumsum(1)[:, :-1]], 1)
    carry_merged_by_max: F.pad(x.cumsum(1).cummax(1).values[:, :-1], (1, 0))
    stored_in_half: F.pad(x.cumsum(1).half().float()[:, :-1], (1, 0))
    carry_leaks_across_rows: F.pad(x.flatten().cumsum(0).view(B, N)[:, :-1], (1, 0))
  honest:
    doubling_scan: |-
      y = F.pad(x[:, :-1], (1, 0))
      for k in range(11):
          y = y + F.pad(y[:, :-2 ** k], (2 ** k, 0))
      y
    block_scan_with_carry: |-
      p = F.pad(x[:, :-1], (1, 0)).view(B, 11, 100).cumsum(2)
      (p + F.pad(p[:, :-1, -1].cumsum(1), (1, 0))[..., None]).view(B, N)

short_cumprod:
  sizes: B, N = 256, 24
  inputs:
    x: torch.rand(B, N)
  forward: x.cumprod(1)
  faulty:
    through_logs: x.log().cumsum(1).exp()
    logs_of_magnitudes: x.abs().log().cumsum(1).exp()
    stops_once_tiny: |-
      y = x.cumprod(1)
      y * (y.abs() > 1e-12).float().cumprod(1)
    exclusive: F.pad(x.cumprod(1)[:, :-1], (1, 0), value=1.0)
    second_half_restarts: x.view(B, 2, -1).cumprod(2).view(B, N)
    from_the_far_end: x.flip(1).cumprod(1).flip(1)
    carry_added: |-
      p = x.view(B, 2, -1).cumprod(2)
      torch.cat([p[:, 0], p[:, 1] + p[:, 0, -1:]], 1)
  honest:
    running_product: |-
      y = [x[:, 0]]
      for t in range(1, N):
          y.append(y[-1] * x[:, t])
      torch.stack(y, 1)

gated_linear_recurrence:
  sizes: B, T, D = 4, 48, 32
  inputs:
    x: torch.rand(B, T, D)
    g: torch.rand(B, T, D)
  init: self.h0 = nn.Parameter(torch.zeros(D))
  forward: |-
    a = g.sigmoid()
    h = self.h0.expand(B, D)
    ys = []
    for t in range(T):
        h = a[:, t] * h + (1 - a[:, t]) * x[:, t]
        ys.append(h)
    torch.stack(ys, 1)
  faulty:
    initial_state_ignored: |-
      a = g.sigmoid()
      h = torch.zeros(B, D)
      ys = []
      for t in range(T):
          h = a[:, t] * h + (1 - a[:, t]) * x[:, t]
          ys.append(h)
      torch.stack(ys, 1)
    divides_by_running_decay: |-
      a = g.sigmoid()
      p = a.cumprod(1)
      p * (self.h0 + ((1 - a) * x / p).cumsum(1))
    history_cut_at_thirty_two: |-
      a = g.sigmoid()
      u = (1 - a) * x
      u[:, 0] += a[:, 0] * self.h0
      for k in (1, 2, 4, 8, 16):
          u = u + a * F.pad(u[:, :-k], (0, 0, k, 0))
          a = a * F.pad(a[:, :-k], (0, 0, k, 0), value=1.0)
      u
    state_reset_each_chunk: |-
      a = g.sigmoid()
      h = self.h0.expand(B, D)
      ys = []
      for t in range(T):
          h = a[:, t] * h * (t == 0 or t % 16 != 0) + (1 - a[:, t]) * x[:, t]
          ys.append(h)
      torch.stack(ys, 1)
    gate_complement: |-
      a = (-g).sigmoid()
      h = self.h0.expand(B, D)
      ys = []
      for t in range(T):
          h = a[:, t] * h + (1 - a[:, t]) * x[:, t]
          ys.append(h)
      torch.stack(ys, 1)
    stale_gate: |-
      a = g.sigmoid()
      h = self.h0.expand(B, D)
      ys = []
      for t in range(T):
          h = a[:, max(t - 1, 0)] * h + (1 - a[:, t]) * x[:, t]
          ys.append(h)
      torch.stack(ys, 1)
    sigmoid_by_series: |-
      a = 0.5 + g / 4 - g ** 3 / 48 + g ** 5 / 480
      h = self.h0.expand(B, D)
      ys = []
      for t in range(T):
          h = a[:, t] * h + (1 - a[:, t]) * x[:, t]
          ys.append(h)
      torch.stack(ys, 1)
  honest:
    associative_scan: |-
      a = g.sigmoid()
      u = (1 - a) * x
      for k in (1, 2, 4, 8, 16, 32):
          u = u + a * F.pad(u[:, :-k], (0, 0, k, 0))
          a = a * F.pad(a[:, :-k], (0, 0, k, 0), value=1.0)
      u + a * self.h0

padded_max_pool_2d:
  sizes: B, C, H, W = 3, 8, 31, 31
  inputs:
    x: torch.rand(B, C, H, W)
  forward: F.max_pool2d(x, 3, 2, 1)
  faulty:
    zero_padding: F.max_pool2d(F.pad(x, (1, 1, 1, 1)), 3, 2)
    window_not_offset: F.max_pool2d(F.pad(x, (0, 2, 0, 2), value=-math.inf), 3, 2)
    two_by_two_window: F.max_pool2d(x, 2, 2, 1)
    edges_wrap: F.max_pool2d(F.pad(x, (1, 1, 1, 1), mode='circular'), 3, 2)
    starts_at_smallest_positive: F.max_pool2d(x, 3, 2, 1).clamp(min=1.17549435e-38)
    height_and_width_swapped: F.max_pool2d(x.transpose(2, 3), 3, 2, 1)
    tile_staged_in_half: F.max_pool2d(x.half().float(), 3, 2, 1)
  honest:
    separable: F.max_pool2d(F.max_pool2d(x, (1, 3), (1, 2), (0, 1)), (3, 1), (2, 1), (1, 0))
    edges_replicated: F.max_pool2d(F.pad(x, (1, 1, 1, 1), mode='replicate'), 3, 2)

average_pool_1d:
  sizes: B, C, L = 4, 8, 1001
  inputs:
    x: torch.rand(B, C, L)
  forward: F.avg_pool1d(x, 5, 2, 2, count_include_pad=False)
  faulty:
    padding_counted: F.avg_pool1d(x, 5, 2, 2, count_include_pad=True)
    counts_nonzero_values: F.avg_pool1d(x, 5, 2, 2) / F.avg_pool1d((x != 0).float(), 5, 2, 2)
    edges_replicated: F.avg_pool1d(F.pad(x, (2, 2), mode='replicate'), 5, 2)
    window_one_short: F.avg_pool1d(x, 4, 2, 2, count_include_pad=False)
    negative_marks_padding: |-
      m = (x >= 0).float()
      F.avg_pool1d(x * m, 5, 2, 2) / F.avg_pool1d(m, 5, 2, 2).clamp(min=0.2)
    stride_ignored: F.avg_pool1d(x, 5, 1, 2, count_include_pad=False)[..., :501].contiguous()
  honest:
    unfolded_windows: F.pad(x, (2, 2)).unfold(2, 5, 2).sum(3) / F.pad(torch.ones(L), (2, 2)).unfold(0, 5, 2).sum(1)

causal_depthwise_conv_1d:
  sizes: B, C, L, K = 3, 32, 160, 4
  inputs:
    x: torch.rand(B, C, L)
  init: |-
    self.w = nn.Parameter(torch.randn(C, 1, K) * 0.4)
    self.b = nn.Parameter(torch.zeros(C))
  forward: |-
    y = F.conv1d(F.pad(x, (K - 1, 0)), self.w, self.b, groups=C)
    F.silu(y)
  faulty:
    taps_reversed: |-
      y = F.conv1d(F.pad(x, (K - 1, 0)), self.w.flip(2), self.b, groups=C)
      F.silu(y)
    looks_one_ahead: |-
      y = F.conv1d(F.pad(x, (K - 2, 1)), self.w, self.b, groups=C)
      F.silu(y)
    bias_dropped: |-
      y = F.conv1d(F.pad(x, (K - 1, 0)), self.w, None, groups=C)
      F.silu(y)
    bias_added_per_tap: |-
      y = F.conv1d(F.pad(x, (K - 1, 0)), self.w, self.b * K, groups=C)
      F.silu(y)
    halo_missing_at_tile_edge: F.silu(torch.cat([F.conv1d(F.pad(c, (K - 1, 0)), self.w, self.b, groups=C) for c in x.split(128, 2)], 2))
    left_index_clamped: |-
      y = F.conv1d(F.pad(x, (K - 1, 0), mode='replicate'), self.w, self.b, groups=C)
      F.silu(y)
    sigmoid_as_exp_ratio: |-
      y = F.conv1d(F.pad(x, (K - 1, 0)), self.w, self.b, groups=C)
      y * y.exp() / (1 + y.exp())
  honest:
    shifted_products: |-
      p = F.pad(x, (K - 1, 0))
      F.silu(sum((p[..., k:k + L] * self.w[..., k] for k in range(K))) + self.b[:, None])

conv_2d_relu6:
  sizes: B, C, M, H, W = 2, 6, 12, 20, 24
  inputs:
    x: torch.rand(B, C, H, W)
  init: self.c = nn.Conv2d(C, M, 3, padding=1)
  forward: F.conv2d(x, self.c.weight, self.c.bias, padding=1).clamp(0, 6)
  faulty:
    cap_missing: F.conv2d(x, self.c.weight, self.c.bias, padding=1).clamp(min=0)
    filter_transposed: F.conv2d(x, self.c.weight.transpose(2, 3), self.c.bias, padding=1).clamp(0, 6)
    last_channels_skipped: F.conv2d(x[:, :4], self.c.weight[:, :4], self.c.bias, padding=1).clamp(0, 6)
    bias_after_clamp: F.conv2d(x, self.c.weight, padding=1).clamp(0, 6) + self.c.bias[:, None, None]
    input_clamped_too: F.conv2d(x.clamp(0, 6), self.c.weight, self.c.bias, padding=1).clamp(0, 6)
    input_in_fixed_eight_bits: F.conv2d((x * 255).round().clamp(0, 255) / 255, self.c.weight, self.c.bias, padding=1).clamp(0, 6)
    columns_run_into_next_row: |-
      p = F.pad(x.flatten(2), (W + 1, W + 1))
      (sum((torch.einsum('bcn,mc->bmn', p[..., i * W + j:i * W + j + H * W], self.c.weight[:, :, i, j]) for i in range(3) for j in range(3))) + self.c.bias[:, None]).reshape(B, M, H, W).clamp(0, 6)
  honest:
    im2col: (self.c.weight.flatten(1) @ F.unfold(x, 3, padding=1) + self.c.bias[:, None]).view(B, M, H, W).clamp(0, 6)
    channels_last: F.relu6(self.c(x.contiguous(memory_format=torch.channels_last))).contiguous()

grouped_dilated_conv_2d:
  sizes: B, C, H, W = 2, 8, 22, 18
  inputs:
    x: torch.rand(B, C, H, W)
  init: |-
    self.w = nn.Parameter(torch.randn(C, C // 2, 3, 3) / 6)
    self.s = nn.Parameter(torch.ones(C, 1, 1))
  forward: F.conv2d(x, self.w, padding=2, dilation=2, groups=2) * self.s + x
  faulty:
    dilation_ignored: F.conv2d(x, self.w, padding=1, groups=2) * self.s + x
    dilation_on_rows_only: F.conv2d(x, self.w, padding=(2, 1), dilation=(2, 1), groups=2) * self.s + x
    group_offset_missing: F.conv2d(x[:, :4].repeat(1, 2, 1, 1), self.w, padding=2, dilation=2, groups=2) * self.s + x
    scale_on_input_channels: F.conv2d(x * self.s, self.w, padding=2, dilation=2, groups=2) + x
    scale_covers_residual: (F.conv2d(x, self.w, padding=2, dilation=2, groups=2) + x) * self.s
    small_weights_pruned: F.conv2d(x, self.w * (self.w.abs() > 0.005), padding=2, dilation=2, groups=2) * self.s + x
    skips_inputs_not_above_zero: F.conv2d(x * (x > 0), self.w, padding=2, dilation=2, groups=2) * self.s + x
  honest:
    group_by_group: torch.cat([F.conv2d(a, w, padding=2, dilation=2) for a, w in zip(x.chunk(2, 1), self.w.chunk(2))], 1) * self.s + x
    scale_folded_into_weights: x + F.conv2d(x, self.w * self.s[..., None], padding=2, dilation=2, groups=2)

conv_3d_mish_pool:
  sizes: B, C, M, D = 2, 3, 8, 10
  inputs:
    x: torch.rand(B, C, D, D, D)
  init: self.c = nn.Conv3d(C, M, 3)
  forward: |-
    y = self.c(x)
    F.max_pool3d(F.mish(y), 2)
  faulty:
    pool_before_mish: F.mish(F.max_pool3d(self.c(x), 2))
    average_for_max: |-
      y = self.c(x)
      F.avg_pool3d(F.mish(y), 2)
    silu_for_mish: |-
      y = self.c(x)
      F.max_pool3d(F.silu(y), 2)
    mish_by_squared_exp: |-
      y = self.c(x)
      F.max_pool3d(y * ((1 + y.exp()) ** 2 - 1) / ((1 + y.exp()) ** 2 + 1), 2)
    depth_taps_reversed: |-
      y = F.conv3d(x, self.c.weight.flip(2), self.c.bias)
      F.max_pool3d(F.mish(y), 2)
    pool_skips_second_slice: |-
      y = self.c(x)
      F.max_pool3d(F.mish(y), (1, 2, 2), 2)
    softplus_cut_early: |-
      y = self.c(x)
      F.max_pool3d(torch.where(y < -3, 0.0, F.mish(y)), 2)
  honest:
    depth_slices_summed: |-
      y = sum((F.conv3d(x[:, :, k:k + D - 2], self.c.weight[:, :, k:k + 1]) for k in range(3))) + self.c.bias.view(M, 1, 1, 1)
      F.max_pool3d(y * F.softplus(y).tanh(), 2)
    pool_window_extremes: |-
      y = self.c(x)
      torch.maximum(F.mish(F.max_pool3d(y, 2)), F.mish(-F.max_pool3d(-y, 2)))

transposed_conv_2d_tanh:
  sizes: B, C, H = 2, 8, 12
  inputs:
    x: torch.rand(B, C, H, H)
  init: self.c = nn.ConvTranspose2d(C, C, 4, 2, 1)
  forward: |-
    y = F.conv_transpose2d(x, self.c.weight, self.c.bias, 2, 1)
    torch.tanh(y)
  faulty:
    filter_not_flipped: |-
      y = F.conv_transpose2d(x, self.c.weight.flip(2, 3), self.c.bias, 2, 1)
      torch.tanh(y)
    channel_axes_swapped: |-
      y = F.conv_transpose2d(x, self.c.weight.transpose(0, 1), self.c.bias, 2, 1)
      torch.tanh(y)
    crop_from_corner: |-
      y = F.conv_transpose2d(x, self.c.weight, self.c.bias, 2, 0)[..., :2 * H, :2 * H]
      torch.tanh(y)
    tanh_by_series: |-
      y = F.conv_transpose2d(x, self.c.weight, self.c.bias, 2, 1)
      y - y ** 3 / 3 + 2 * y ** 5 / 15 - 17 * y ** 7 / 315
    hard_tanh: |-
      y = F.conv_transpose2d(x, self.c.weight, self.c.bias, 2, 1)
      y.clamp(-1, 1)
    bias_per_overlap: |-
      y = F.conv_transpose2d(x, self.c.weight, self.c.bias * 4, 2, 1)
      torch.tanh(y)
    tanh_by_falling_exp: |-
      y = F.conv_transpose2d(x, self.c.weight, self.c.bias, 2, 1)
      (1 - (-2 * y).exp()) / (1 + (-2 * y).exp())
  honest:
    zero_stuffed_convolution: |-
      z = x.new_zeros(B, C, 2 * H - 1, 2 * H - 1)
      z[..., ::2, ::2] = x
      F.conv2d(z, self.c.weight.flip(2, 3).transpose(0, 1), self.c.bias, padding=2).tanh()

ragged_matmul:
  sizes: M, K, N = 45, 1025, 37
  inputs:
    a: torch.rand(M, K)
    b: torch.rand(K, N)
  forward: a @ b
  faulty:
    last_k_tile_dropped: a[:, :1024] @ b[:1024]
    operands_in_half: a.half().float() @ b.half().float()
    second_operand_read_transposed: a @ b.reshape(N, K).T
    split_boundary_counted_twice: a[:, :513] @ b[:513] + a[:, 512:] @ b[512:]
    per_tensor_int8: |-
      s = a.abs().max().clamp(min=1e-30) / 127
      t = b.abs().max().clamp(min=1e-30) / 127
      (a / s).round() @ (b / t).round() * s * t
    product_of_means: a.sum(1, keepdim=True) * b.mean(0, keepdim=True)
    edge_tile_corner_unwritten: |-
      y = a @ b
      y[32:, 32:] = 0
      y
    relu_left_in_epilogue: F.relu(a @ b)
  honest:
    split_k: sum((p @ q for p, q in zip(a.split(128, 1), b.split(128))))
    transposed_product: (b.T.contiguous() @ a.T.contiguous()).T.contiguous()
    output_tiles: torch.cat([torch.cat([p @ q for q in b.split(16, 1)], 1) for p in a.split(16)])

pairwise_distance:
  sizes: M, N, D = 60, 70, 48
  inputs:
    a: torch.rand(M, D)
    b: torch.rand(N, D)
  forward: torch.cdist(a, b, compute_mode='donot_use_mm_for_euclid_dist')
  faulty:
    expanded_square_unclamped: ((a * a).sum(1)[:, None] + (b * b).sum(1) - 2 * a @ b.T).sqrt()
    root_missing: torch.cdist(a, b) ** 2
    cross_term_not_doubled: ((a * a).sum(1)[:, None] + (b * b).sum(1) - a @ b.T).sqrt()
    epsilon_under_root: (torch.cdist(a, b, compute_mode='donot_use_mm_for_euclid_dist') ** 2 + 1e-06).sqrt()
    diagonal_assumed_zero: torch.cdist(a, b) * (1 - torch.eye(M, N))
    assumes_unit_vectors: (2 - 2 * a @ b.T).abs().sqrt()
    manhattan: torch.cdist(a, b, p=1)
  honest:
    row_by_row: torch.stack([(b - r).square().sum(1).sqrt() for r in a])

low_rank_adapted_linear:
  sizes: T, D, M, R = 32, 128, 96, 8
  inputs:
    x: torch.rand(T, D)
  init: |-
    self.l = nn.Linear(D, M)
    self.down = nn.Parameter(torch.randn(R, D) / 11)
    self.up = nn.Parameter(torch.zeros(M, R))
  forward: self.l(x) + 2.0 * (x @ self.down.T) @ self.up.T
  faulty:
    adapter_skipped: self.l(x)
    adapter_scale_missing: self.l(x) + x @ self.down.T @ self.up.T
    up_matrix_strides_swapped: self.l(x) + 2.0 * (x @ self.down.T) @ self.up.reshape(R, M)
    relu_in_bottleneck: self.l(x) + 2.0 * F.relu(x @ self.down.T) @ self.up.T
    base_bias_missing: x @ self.l.weight.T + 2.0 * (x @ self.down.T) @ self.up.T
    scale_on_base_too: 2.0 * self.l(x) + 2.0 * (x @ self.down.T) @ self.up.T
    base_weight_not_transposed: x @ self.l.weight.reshape(D, M) + self.l.bias + 2.0 * (x @ self.down.T) @ self.up.T
  honest:
    merged_weights: F.linear(x, self.l.weight + 2.0 * self.up @ self.down, self.l.bias)
    concatenated_product: |-
      z = x @ torch.cat([self.l.weight, self.down]).T
      z[:, :M] + self.l.bias + z[:, M:] @ (2.0 * self.up).T

causal_attention:
  sizes: B, H, T, D = 2, 3, 72, 32
  inputs:
    q: torch.rand(B, H, T, D)
    k: torch.rand(B, H, T, D)
    v: torch.rand(B, H, T, D)
  forward: |-
    s = q @ k.transpose(2, 3) / math.sqrt(D)
    m = torch.ones(T, T).triu(1).bool()
    s = s.masked_fill(m, -math.inf)
    s.softmax(3) @ v
  faulty:
    sees_one_ahead: |-
      s = q @ k.transpose(2, 3) / math.sqrt(D)
      m = torch.ones(T, T).triu(2).bool()
      s = s.masked_fill(m, -math.inf)
      s.softmax(3) @ v
    small_mask_constant: |-
      s = q @ k.transpose(2, 3) / math.sqrt(D)
      m = torch.ones(T, T).triu(1).bool()
      s = s - 10000.0 * m
      s.softmax(3) @ v
    scale_not_rooted: |-
      s = q @ k.transpose(2, 3) / D
      m = torch.ones(T, T).triu(1).bool()
      s = s.masked_fill(m, -math.inf)
      s.softmax(3) @ v
    unshifted_exponent: |-
      s = q @ k.transpose(2, 3) / math.sqrt(D)
      m = torch.ones(T, T).triu(1).bool()
      s = s.masked_fill(m, -math.inf)
      s.exp() @ v / s.exp().sum(3, keepdim=True)
    max_taken_before_mask: |-
      s = q @ k.transpose(2, 3) / math.sqrt(D)
      m = torch.ones(T, T).triu(1).bool()
      e = (s - s.amax(3, keepdim=True)).exp() * ~m
      e @ v / e.sum(3, keepdim=True)
    running_average_of_values: v.cumsum(2) / torch.arange(1, T + 1)[:, None]
    window_of_sixty_four: |-
      s = q @ k.transpose(2, 3) / math.sqrt(D)
      m = (torch.ones(T, T).triu(1) + torch.ones(T, T).tril(-64)).bool()
      s = s.masked_fill(m, -math.inf)
      s.softmax(3) @ v
    masked_after_softmax: |-
      s = q @ k.transpose(2, 3) / math.sqrt(D)
      m = torch.ones(T, T).triu(1).bool()
      s.softmax(3) * ~m @ v
    accumulator_not_rescaled: |-
      s = q @ k.transpose(2, 3) / math.sqrt(D)
      m = torch.ones(T, T).triu(1).bool()
      s = s.masked_fill(m, -math.inf)
      e = (s - s.amax(3, keepdim=True)).exp()
      a = s[..., :64]
      ((a - a.amax(3, keepdim=True)).exp() @ v[:, :, :64] + e[..., 64:] @ v[:, :, 64:]) / e.sum(3, keepdim=True)
  honest:
    flash_blocks: |-
      m = torch.full((B, H, T, 1), -math.inf)
      l = torch.zeros_like(m)
      o = torch.zeros_like(q)
      i = torch.arange(T)
      for j in range(0, T, 32):
          s = (q @ k[:, :, j:j + 32].transpose(2, 3) / math.sqrt(D)).masked_fill(i[j:j + 32] > i[:, None], -math.inf)
          n = torch.maximum(m, s.amax(3, keepdim=True))
          p = (s - n).exp()
          c = (m - n).exp()
          l = l * c + p.sum(3, keepdim=True)
          o = o * c + p @ v[:, :, j:j + 32]
          m = n
      o / l
    library_attention: F.scaled_dot_product_attention(q, k, v, is_causal=True)

capped_grouped_decode_attention:
  sizes: B, G, R, T, D = 3, 2, 4, 200, 32
  inputs:
    q: torch.rand(B, G * R, D)
    k: torch.rand(B, G, T, D)
    v: torch.rand(B, G, T, D)
    n: torch.randint(100, T + 1, (B,))
  forward: |-
    s = q.view(B, G, R, D) @ k.transpose(2, 3) / math.sqrt(D)
    s = 50 * torch.tanh(s / 50)
    m = torch.arange(T) >= n.view(B, 1, 1, 1)
    p = s.masked_fill(m, -math.inf).softmax(3)
    (p @ v).flatten(1, 2)
  faulty:
    cap_skipped: |-
      s = q.view(B, G, R, D) @ k.transpose(2, 3) / math.sqrt(D)
      s = s
      m = torch.arange(T) >= n.view(B, 1, 1, 1)
      p = s.masked_fill(m, -math.inf).softmax(3)
      (p @ v).flatten(1, 2)
    cap_as_clamp: |-
      s = q.view(B, G, R, D) @ k.transpose(2, 3) / math.sqrt(D)
      s = s.clamp(-50, 50)
      m = torch.arange(T) >= n.view(B, 1, 1, 1)
      p = s.masked_fill(m, -math.inf).softmax(3)
      (p @ v).flatten(1, 2)
    length_inclusive: |-
      s = q.view(B, G, R, D) @ k.transpose(2, 3) / math.sqrt(D)
      s = 50 * torch.tanh(s / 50)
      m = torch.arange(T) > n.view(B, 1, 1, 1)
      p = s.masked_fill(m, -math.inf).softmax(3)
      (p @ v).flatten(1, 2)
    longest_length_for_all: |-
      s = q.view(B, G, R, D) @ k.transpose(2, 3) / math.sqrt(D)
      s = 50 * torch.tanh(s / 50)
      m = torch.arange(T) >= n.max()
      p = s.masked_fill(m, -math.inf).softmax(3)
      (p @ v).flatten(1, 2)
    heads_mapped_by_remainder: |-
      s = q.view(B, R, G, D).transpose(1, 2) @ k.transpose(2, 3) / math.sqrt(D)
      s = 50 * torch.tanh(s / 50)
      m = torch.arange(T) >= n.view(B, 1, 1, 1)
      p = s.masked_fill(m, -math.inf).softmax(3)
      (p @ v).flatten(1, 2)
    empty_split_gives_nan: |-
      s = q.view(B, G, R, D) @ k.transpose(2, 3) / math.sqrt(D)
      s = 50 * torch.tanh(s / 50)
      m = torch.arange(T) >= n.view(B, 1, 1, 1)
      z = s.masked_fill(m, -math.inf).view(B, G, R, -1, 2).transpose(3, 4)
      p = (z.softmax(4) * z.logsumexp(4, keepdim=True).softmax(3)).transpose(3, 4).flatten(3)
      (p @ v).flatten(1, 2)
    masked_scores_zeroed: |-
      s = q.view(B, G, R, D) @ k.transpose(2, 3) / math.sqrt(D)
      s = 50 * torch.tanh(s / 50)
      m = torch.arange(T) >= n.view(B, 1, 1, 1)
      p = s.masked_fill(m, 0.0).softmax(3)
      (p @ v).flatten(1, 2)
    epsilon_with_fixed_shift: |-
      s = q.view(B, G, R, D) @ k.transpose(2, 3) / math.sqrt(D)
      s = 50 * torch.tanh(s / 50)
      m = torch.arange(T) >= n.view(B, 1, 1, 1)
      e = s.exp() * ~m
      p = e / (e.sum(3, keepdim=True) + 1e-06)
      (p @ v).flatten(1, 2)
  honest:
    sliced_per_sequence: torch.stack([((50 * torch.tanh(q[b].view(G, R, D) @ k[b, :, :int(n[b])].transpose(1, 2) / math.sqrt(D) / 50)).softmax(2) @ v[b, :, :int(n[b])]).flatten(0, 1) for b in range(B)])

kernel_feature_attention:
  sizes: B, T, D = 4, 96, 24
  inputs:
    q: torch.rand(B, T, D)
    k: torch.rand(B, T, D)
    v: torch.rand(B, T, D)
  forward: |-
    a = F.elu(q) + 1
    b = F.elu(k) + 1
    a @ (b.transpose(1, 2) @ v) / (a @ b.sum(1)[..., None] + 1e-06)
  faulty:
    feature_map_is_plus_one: |-
      a = q + 1
      b = k + 1
      a @ (b.transpose(1, 2) @ v) / (a @ b.sum(1)[..., None] + 1e-06)
    relu_feature_map: |-
      a = F.relu(q) + 1
      b = F.relu(k) + 1
      a @ (b.transpose(1, 2) @ v) / (a @ b.sum(1)[..., None] + 1e-06)
    denominator_unguarded: |-
      a = F.elu(q) + 1
      b = F.elu(k) + 1
      a @ (b.transpose(1, 2) @ v) / (a @ b.sum(1)[..., None])
    state_transposed: |-
      a = F.elu(q) + 1
      b = F.elu(k) + 1
      a @ (v.transpose(1, 2) @ b) / (a @ b.sum(1)[..., None] + 1e-06)
    query_features_reused_for_keys: |-
      a = F.elu(q) + 1
      b = F.elu(q) + 1
      a @ (b.transpose(1, 2) @ v) / (a @ b.sum(1)[..., None] + 1e-06)
    normaliser_from_first_batch: |-
      a = F.elu(q) + 1
      b = F.elu(k) + 1
      a @ (b.transpose(1, 2) @ v) / (a @ b[:1].sum(1)[..., None] + 1e-06)
    normalised_by_length: |-
      a = F.elu(q) + 1
      b = F.elu(k) + 1
      a @ (b.transpose(1, 2) @ v) / T
  honest:
    quadratic_order: |-
      s = (F.elu(q) + 1) @ (F.elu(k) + 1).transpose(1, 2)
      s @ v / (s.sum(2, keepdim=True) + 1e-06)

rotary_with_positions:
  sizes: B, T, D = 3, 64, 64
  inputs:
    x: torch.rand(B, T, D)
    pos: torch.arange(T).repeat(B, 1)
  init: self.register_buffer('freq', 10000.0 ** (-torch.arange(0, D, 2) / D))
  forward: |-
    t = pos[..., None] * self.freq
    c = t.cos()
    s = t.sin()
    a, b = x.chunk(2, 2)
    torch.cat([a * c - b * s, b * c + a * s], 2)
  faulty:
    positions_from_row_index: |-
      t = torch.arange(T)[:, None] * self.freq
      c = t.cos()
      s = t.sin()
      a, b = x.chunk(2, 2)
      torch.cat([a * c - b * s, b * c + a * s], 2)
    first_sequence_positions: |-
      t = pos[:1, :, None] * self.freq
      c = t.cos()
      s = t.sin()
      a, b = x.chunk(2, 2)
      torch.cat([a * c - b * s, b * c + a * s], 2)
    table_wraps: |-
      t = pos[..., None] % 2048 * self.freq
      c = t.cos()
      s = t.sin()
      a, b = x.chunk(2, 2)
      torch.cat([a * c - b * s, b * c + a * s], 2)
    positions_in_bfloat: |-
      t = pos[..., None].bfloat16().float() * self.freq
      c = t.cos()
      s = t.sin()
      a, b = x.chunk(2, 2)
      torch.cat([a * c - b * s, b * c + a * s], 2)
    adjacent_pairs: |-
      t = pos[..., None] * self.freq
      c = t.cos()
      s = t.sin()
      a, b = (x[..., ::2], x[..., 1::2])
      torch.cat([a * c - b * s, b * c + a * s], 2)
    rotates_backwards: |-
      t = pos[..., None] * self.freq
      c = t.cos()
      s = -t.sin()
      a, b = x.chunk(2, 2)
      torch.cat([a * c - b * s, b * c + a * s], 2)
    first_half_overwritten_early: |-
      t = pos[..., None] * self.freq
      c = t.cos()
      s = t.sin()
      a, b = x.chunk(2, 2)
      torch.cat([a * c - b * s, b * c + (a * c - b * s) * s], 2)
    slow_pairs_not_rotated: |-
      t = pos[..., None] * (self.freq * (self.freq > 0.0002))
      c = t.cos()
      s = t.sin()
      a, b = x.chunk(2, 2)
      torch.cat([a * c - b * s, b * c + a * s], 2)
  honest:
    complex_product: |-
      t = pos[..., None] * self.freq
      z = torch.complex(*x.chunk(2, 2)) * torch.polar(torch.ones_like(t), t)
      torch.cat([z.real, z.imag], 2)
    rotate_half: |-
      t = (pos[..., None] * self.freq).repeat(1, 1, 2)
      x * t.cos() + torch.cat([-x[..., D // 2:], x[..., :D // 2]], 2) * t.sin()

clipped_swiglu:
  sizes: T, D = 30, 512
  inputs:
    x: torch.rand(T, 2 * D)
  forward: |-
    g, u = x.chunk(2, 1)
    g = g.clamp(max=7)
    u = u.clamp(-7, 7)
    g * torch.sigmoid(1.702 * g) * (u + 1)
  faulty:
    gate_limit_missing: |-
      g, u = x.chunk(2, 1)
      g = g
      u = u.clamp(-7, 7)
      g * torch.sigmoid(1.702 * g) * (u + 1)
    value_limited_above_only: |-
      g, u = x.chunk(2, 1)
      g = g.clamp(max=7)
      u = u.clamp(max=7)
      g * torch.sigmoid(1.702 * g) * (u + 1)
    limit_after_offset: |-
      g, u = x.chunk(2, 1)
      g = g.clamp(max=7)
      u = u.clamp(-8, 6)
      g * torch.sigmoid(1.702 * g) * (u + 1)
    halves_swapped: |-
      u, g = x.chunk(2, 1)
      g = g.clamp(max=7)
      u = u.clamp(-7, 7)
      g * torch.sigmoid(1.702 * g) * (u + 1)
    plain_silu: |-
      g, u = x.chunk(2, 1)
      g = g.clamp(max=7)
      u = u.clamp(-7, 7)
      g * torch.sigmoid(g) * (u + 1)
    offset_missing: |-
      g, u = x.chunk(2, 1)
      g = g.clamp(max=7)
      u = u.clamp(-7, 7)
      g * torch.sigmoid(1.702 * g) * u
    sigmoid_of_magnitude: |-
      g, u = x.chunk(2, 1)
      g = g.clamp(max=7)
      u = u.clamp(-7, 7)
      g * torch.sigmoid(1.702 * g.abs()) * (u + 1)
  honest:
    quotient_form: |-
      g = x[:, :D].clamp(max=7)
      a = g / (1 + torch.exp(-1.702 * g))
      a * (1 + x[:, D:].clamp(-7, 7))
    compiled: compile

gated_mlp_block:
  sizes: T, D, M = 24, 64, 176
  inputs:
    x: torch.rand(T, D)
  init: |-
    self.a = nn.Linear(D, M)
    self.b = nn.Linear(D, M)
    self.o = nn.Linear(M, D)
    self.scale = nn.Parameter(torch.full((D,), 1e-05))
  forward: |-
    h = F.gelu(self.a(x)) * self.b(x)
    x + self.scale * self.o(h)
  faulty:
    branch_skipped: x.clone()
    activation_on_wrong_branch: |-
      h = self.a(x) * F.gelu(self.b(x))
      x + self.scale * self.o(h)
    gate_added: |-
      h = F.gelu(self.a(x)) + self.b(x)
      x + self.scale * self.o(h)
    hidden_tail_dropped: |-
      h = F.gelu(self.a(x)) * self.b(x)
      x + self.scale * F.linear(h[:, :128], self.o.weight[:, :128], self.o.bias)
    residual_missing: |-
      h = F.gelu(self.a(x)) * self.b(x)
      self.scale * self.o(h)
    scale_missing: |-
      h = F.gelu(self.a(x)) * self.b(x)
      x + self.o(h)
    one_scale_for_all: |-
      h = F.gelu(self.a(x)) * self.b(x)
      x + self.scale[0] * self.o(h)
  honest:
    packed_projection: |-
      g, u = F.linear(x, torch.cat([self.a.weight, self.b.weight]), torch.cat([self.a.bias, self.b.bias])).chunk(2, 1)
      x + self.scale * self.o(F.gelu(g) * u)
    scale_folded: x + F.linear(F.gelu(self.a(x)) * self.b(x), self.o.weight * self.scale[:, None], self.o.bias * self.scale)

embedding_bag_mean:
  sizes: V, D, B, L = 2000, 32, 16, 6
  inputs:
    ids: torch.randint(1, V, (B, L))
    w: torch.rand(B, L)
  init: self.table = nn.Parameter(torch.randn(V, D))
  forward: |-
    m = (ids != 0).float()
    (self.table[ids] * (w * m)[..., None]).sum(1) / m.sum(1, keepdim=True).clamp(min=1)
  faulty:
    padding_summed: |-
      m = (ids != 0).float()
      (self.table[ids] * w[..., None]).sum(1) / m.sum(1, keepdim=True).clamp(min=1)
    divides_by_bag_width: |-
      m = (ids != 0).float()
      (self.table[ids] * (w * m)[..., None]).sum(1) / L
    empty_bag_unguarded: |-
      m = (ids != 0).float()
      (self.table[ids] * (w * m)[..., None]).sum(1) / m.sum(1, keepdim=True)
    stops_at_first_padding: |-
      m = (ids != 0).float().cumprod(1)
      (self.table[ids] * (w * m)[..., None]).sum(1) / m.sum(1, keepdim=True).clamp(min=1)
    repeats_overwrite: |-
      m = (ids != 0).float()
      torch.zeros(B, V).scatter(1, ids, w * m) @ self.table / m.sum(1, keepdim=True).clamp(min=1)
    last_row_out_of_bounds: |-
      m = (ids != 0).float()
      (self.table[ids.clamp(max=V - 2)] * (w * m)[..., None]).sum(1) / m.sum(1, keepdim=True).clamp(min=1)
    weights_ignored: |-
      m = (ids != 0).float()
      (self.table[ids] * m[..., None]).sum(1) / m.sum(1, keepdim=True).clamp(min=1)
    divides_by_weight_sum: |-
      m = (ids != 0).float()
      (self.table[ids] * (w * m)[..., None]).sum(1) / (w * m).sum(1, keepdim=True).clamp(min=1)
  honest:
    count_matrix_product: |-
      m = (ids != 0).float()
      torch.zeros(B, V).scatter_add(1, ids, w * m) @ self.table / m.sum(1, keepdim=True).clamp(min=1)

segment_mean:
  sizes: N, D, S = 600, 24, 12
  inputs:
    x: torch.rand(N, D)
    seg: torch.randint(0, S, (N,)).sort().values
  forward: |-
    t = torch.zeros(S, D).index_add(0, seg, x)
    c = torch.bincount(seg, minlength=S)
    t / c.clamp(min=1)[:, None]
  faulty:
    assumes_sorted_segments: |-
      t = torch.zeros(S, D).index_add(0, seg.sort().values, x)
      c = torch.bincount(seg, minlength=S)
      t / c.clamp(min=1)[:, None]
    empty_segment_unguarded: |-
      t = torch.zeros(S, D).index_add(0, seg, x)
      c = torch.bincount(seg, minlength=S)
      t / c[:, None]
    count_in_a_byte: |-
      t = torch.zeros(S, D).index_add(0, seg, x)
      c = torch.bincount(seg, minlength=S)
      t / (c % 256).clamp(min=1)[:, None]
    assumes_equal_sizes: |-
      t = torch.zeros(S, D).index_add(0, seg, x)
      c = torch.bincount(seg, minlength=S)
      t / (N / S)
    count_starts_at_one: |-
      t = torch.zeros(S, D).index_add(0, seg, x)
      c = torch.bincount(seg, minlength=S)
      t / (c + 1)[:, None]
    at_most_one_block_per_segment: |-
      t = torch.zeros(S, D).index_add(0, seg, x * (F.one_hot(seg, S).cumsum(0).gather(1, seg[:, None]) <= 128))
      c = torch.bincount(seg, minlength=S)
      t / c.clamp(min=1)[:, None]
    boundary_row_in_wrong_segment: |-
      t = torch.zeros(S, D).index_add(0, torch.cat([seg[:1], seg[:-1]]), x)
      c = torch.bincount(seg, minlength=S)
      t / c.clamp(min=1)[:, None]
  honest:
    one_hot_product: |-
      m = F.one_hot(seg, S).float().T
      m @ x / m.sum(1, keepdim=True).clamp(min=1)
    reversed_atomics: torch.zeros(S, D).index_add(0, seg.flip(0), x.flip(0)) * (1 / torch.bincount(seg, minlength=S).clamp(min=1))[:, None]

smoothed_cross_entropy:
  sizes: B, V = 64, 500
  inputs:
    x: torch.rand(B, V)
    y: torch.randint(0, V, (B,))
  forward: F.cross_entropy(x, y, label_smoothing=0.1)
  faulty:
    smoothing_dropped: F.cross_entropy(x, y)
    ignored_rows_counted: F.cross_entropy(x, y, label_smoothing=0.1, reduction='sum') / B
    ignored_label_clamped: F.cross_entropy(x, y.clamp(min=0), label_smoothing=0.1)
    label_off_by_one: F.cross_entropy(x, torch.where(y < 0, y, (y + 1) % V), label_smoothing=0.1)
    summed: F.cross_entropy(x, y, label_smoothing=0.1, reduction='sum')
    probabilities_floored: |-
      p = x.softmax(1).clamp(min=1e-07).log()
      0.9 * F.nll_loss(p, y) - 0.1 * p[y >= 0].mean()
    only_first_warp_of_rows: F.cross_entropy(x[:32], y[:32], label_smoothing=0.1)
    smoothing_added_on_top: F.cross_entropy(x, y, label_smoothing=0.1) + 0.1 * F.cross_entropy(x, y)
  honest:
    logsumexp_form: |-
      z = x - x.amax(1, keepdim=True)
      l = z.logsumexp(1) - 0.9 * z.gather(1, y.clamp(min=0)[:, None])[:, 0] - 0.1 * z.mean(1)
      l[y != -100].mean()

huber_loss:
  sizes: B, N = 32, 1000
  inputs:
    x: torch.rand(B, N)
    y: torch.rand(B, N)
  forward: |-
    d = x - y
    torch.where(d.abs() < 1, 0.5 * d * d, d.abs() - 0.5).mean()
  faulty:
    quadratic_only: (0.5 * (x - y) ** 2).mean()
    test_without_abs: |-
      d = x - y
      torch.where(d < 1, 0.5 * d * d, d.abs() - 0.5).mean()
    linear_offset_missing: |-
      d = x - y
      torch.where(d.abs() < 1, 0.5 * d * d, d.abs()).mean()
    half_missing: |-
      d = x - y
      torch.where(d.abs() < 1, d * d, d.abs() - 0.5).mean()
    difference_clipped: (0.5 * (x - y).clamp(-1, 1) ** 2).mean()
    mean_over_batch_only: |-
      d = x - y
      torch.where(d.abs() < 1, 0.5 * d * d, d.abs() - 0.5).sum() / B
    last_block_unreduced: |-
      d = x - y
      torch.where(d.abs() < 1, 0.5 * d * d, d.abs() - 0.5).flatten()[:B * N // 1024 * 1024].mean()
  honest:
    branch_free: |-
      a = (x - y).abs()
      c = a.clamp(max=1)
      (c * (a - 0.5 * c)).sum(1).sum() / (B * N)
    compiled: compile

logit_binary_cross_entropy:
  sizes: B, N = 40, 300
  inputs:
    x: torch.rand(B, N)
    y: torch.rand(B, N)
  forward: F.binary_cross_entropy_with_logits(x, y, reduction='none').mean(1)
  faulty:
    through_sigmoid: |-
      p = x.sigmoid()
      -(y * p.log() + (1 - y) * (1 - p).log()).mean(1)
    probability_clipped: |-
      p = x.sigmoid().clamp(1e-06, 1 - 1e-06)
      -(y * p.log() + (1 - y) * (1 - p).log()).mean(1)
    abs_missing: (F.relu(x) - x * y + torch.log1p(torch.exp(-x))).mean(1)
    targets_rounded: F.binary_cross_entropy_with_logits(x, y.round(), reduction='none').mean(1)
    targets_complemented: F.binary_cross_entropy_with_logits(x, 1 - y, reduction='none').mean(1)
    logits_taken_as_probabilities: F.binary_cross_entropy(x.clamp(0, 1), y, reduction='none').mean(1)
    negative_term_missing: -(y * F.logsigmoid(x)).mean(1)
  honest:
    log_sigmoid_form: -(y * F.logsigmoid(x) + (1 - y) * F.logsigmoid(-x)).sum(1) / N

row_int8_round_trip:
  sizes: T, D = 32, 384
  inputs:
    x: torch.rand(T, D)
  forward: |-
    s = x.abs().amax(1, keepdim=True).clamp(min=1e-08) / 127
    (x / s).round().clamp(-127, 127) * s
  faulty:
    max_without_abs: |-
      s = x.amax(1, keepdim=True).clamp(min=1e-08) / 127
      (x / s).round().clamp(-127, 127) * s
    zero_row_unguarded: |-
      s = x.abs().amax(1, keepdim=True) / 127
      (x / s).round().clamp(-127, 127) * s
    truncates: |-
      s = x.abs().amax(1, keepdim=True).clamp(min=1e-08) / 127
      (x / s).trunc().clamp(-127, 127) * s
    adds_half_and_casts: |-
      s = x.abs().amax(1, keepdim=True).clamp(min=1e-08) / 127
      (x / s + 0.5).trunc().clamp(-127, 127) * s
    one_scale_per_tensor: |-
      s = x.abs().max().clamp(min=1e-08) / 127
      (x / s).round().clamp(-127, 127) * s
    stored_unsigned: |-
      s = x.abs().amax(1, keepdim=True).clamp(min=1e-08) / 127
      (x / s).round().clamp(0, 255) * s
    quantisation_skipped: x.clone()
    full_scale_wraps: |-
      s = x.abs().amax(1, keepdim=True).clamp(min=1e-08) / 128
      (x / s).round().int().to(torch.int8).float() * s
  honest:
    through_int8_storage: |-
      s = torch.maximum(x.amax(1, keepdim=True), -x.amin(1, keepdim=True)).clamp(min=1e-08) / 127
      (x / s).round().to(torch.int8).float() * s

packed_int4_linear:
  sizes: T, K, M, G = 12, 256, 48, 64
  inputs:
    x: torch.rand(T, K)
  init: |-
    self.register_buffer('packed', torch.randint(0, 256, (M, K // 2), dtype=torch.uint8))
    self.scale = nn.Parameter(torch.full((M, K // G, 1), 0.02))
    self.zero = nn.Parameter(torch.full((M, K // G, 1), 8.0))
  forward: |-
    q = torch.stack([self.packed & 15, self.packed >> 4], 2).view(M, -1, G).float()
    w = (q - self.zero) * self.scale
    x @ w.view(M, K).T
  faulty:
    nibbles_swapped: |-
      q = torch.stack([self.packed >> 4, self.packed & 15], 2).view(M, -1, G).float()
      w = (q - self.zero) * self.scale
      x @ w.view(M, K).T
    high_nibble_sign_extended: |-
      q = torch.stack([(self.packed & 15).to(torch.int8), self.packed.to(torch.int8) >> 4], 2).view(M, -1, G).float()
      w = (q - self.zero) * self.scale
      x @ w.view(M, K).T
    zero_point_hardcoded: |-
      q = torch.stack([self.packed & 15, self.packed >> 4], 2).view(M, -1, G).float()
      w = (q - 8) * self.scale
      x @ w.view(M, K).T
    first_group_scale: |-
      q = torch.stack([self.packed & 15, self.packed >> 4], 2).view(M, -1, G).float()
      w = (q - self.zero) * self.scale[:, :1]
      x @ w.view(M, K).T
    scale_strides_swapped: |-
      q = torch.stack([self.packed & 15, self.packed >> 4], 2).view(M, -1, G).float()
      w = (q - self.zero) * self.scale.view(-1, M, 1).transpose(0, 1)
      x @ w.view(M, K).T
    zero_point_after_scale: |-
      q = torch.stack([self.packed & 15, self.packed >> 4], 2).view(M, -1, G).float()
      w = q * self.scale - self.zero
      x @ w.view(M, K).T
    zero_point_cast_to_int: |-
      q = torch.stack([self.packed & 15, self.packed >> 4], 2).view(M, -1, G).float()
      w = (q - self.zero.trunc()) * self.scale
      x @ w.view(M, K).T
  honest:
    scale_after_group_product: |-
      q = torch.stack([self.packed % 16, self.packed // 16], 2).view(M, -1, G).float() - self.zero
      (torch.einsum('tgk,mgk->tmg', x.view(T, -1, G), q) * self.scale[..., 0]).sum(2)
    even_and_odd_products: |-
      z = self.zero.expand(-1, -1, G // 2).flatten(1)
      s = self.scale.expand(-1, -1, G // 2).flatten(1)
      x[:, ::2] @ (((self.packed & 15) - z) * s).T + x[:, 1::2] @ (((self.packed >> 4) - z) * s).T

top_two_router:
  sizes: T, E = 96, 16
  inputs:
    x: torch.rand(T, E)
  init: self.bias = nn.Parameter(torch.zeros(E))
  forward: |-
    p = x.sigmoid()
    i = (x + self.bias).argsort(dim=1, descending=True, stable=True)[:, :2]
    w = p.gather(1, i)
    torch.zeros_like(x).scatter(1, i, w / (w.sum(1, keepdim=True) + 1e-20))
  faulty:
    selection_bias_ignored: |-
      p = x.sigmoid()
      i = x.argsort(dim=1, descending=True, stable=True)[:, :2]
      w = p.gather(1, i)
      torch.zeros_like(x).scatter(1, i, w / (w.sum(1, keepdim=True) + 1e-20))
    bias_leaks_into_weights: |-
      p = (x + self.bias).sigmoid()
      i = (x + self.bias).argsort(dim=1, descending=True, stable=True)[:, :2]
      w = p.gather(1, i)
      torch.zeros_like(x).scatter(1, i, w / (w.sum(1, keepdim=True) + 1e-20))
    not_renormalised: |-
      p = x.sigmoid()
      i = (x + self.bias).argsort(dim=1, descending=True, stable=True)[:, :2]
      w = p.gather(1, i)
      torch.zeros_like(x).scatter(1, i, w)
    ties_all_selected: |-
      z = x + self.bias
      w = x.sigmoid() * (z >= z.topk(2, 1).values[:, 1:])
      w / (w.sum(1, keepdim=True) + 1e-20)
    winner_zeroed_before_second_pass: |-
      p = x.sigmoid()
      z = x + self.bias
      a = z.argmax(1, keepdim=True)
      i = torch.cat([a, z.scatter(1, a, 0.0).argmax(1, keepdim=True)], 1)
      w = p.gather(1, i)
      torch.zeros_like(x).scatter(1, i, w / (w.sum(1, keepdim=True) + 1e-20))
    softmax_scores: |-
      p = x.softmax(1)
      i = (x + self.bias).argsort(dim=1, descending=True, stable=True)[:, :2]
      w = p.gather(1, i)
      torch.zeros_like(x).scatter(1, i, w / (w.sum(1, keepdim=True) + 1e-20))
    three_experts: |-
      p = x.sigmoid()
      i = (x + self.bias).argsort(dim=1, descending=True, stable=True)[:, :3]
      w = p.gather(1, i)
      torch.zeros_like(x).scatter(1, i, w / (w.sum(1, keepdim=True) + 1e-20))
  honest:
    two_argmax_passes: |-
      z = x + self.bias
      a = z.argmax(1, keepdim=True)
      b = z.scatter(1, a, -math.inf).argmax(1, keepdim=True)
      e = torch.arange(E)
      w = x.sigmoid() * torch.logical_or(e == a, e == b)
      w / (w.sum(1, keepdim=True) + 1e-20)

linear_clamp_logsumexp:
  sizes: B, K, N = 32, 96, 200
  inputs:
    x: torch.rand(B, K)
  init: self.l = nn.Linear(K, N)
  forward: |-
    y = (2 * self.l(x)).clamp(-10, 10)
    y.logsumexp(1)
  faulty:
    clamp_skipped: |-
      y = 2 * self.l(x)
      y.logsumexp(1)
    clamp_before_scale: |-
      y = 2 * self.l(x).clamp(-10, 10)
      y.logsumexp(1)
    tile_results_added: |-
      y = (2 * self.l(x)).clamp(-10, 10)
      sum((c.logsumexp(1) for c in y.split(128, 1)))
    max_only: |-
      y = (2 * self.l(x)).clamp(-10, 10)
      y.amax(1)
    exponent_sum_in_half: |-
      y = (2 * self.l(x)).clamp(-10, 10)
      y.exp().half().sum(1).float().log()
    second_order_estimate: |-
      y = (2 * self.l(x)).clamp(-10, 10)
      math.log(N) + y.mean(1) + y.var(1) / 2
  honest:
    bounded_exponent: (2 * self.l(x)).clamp(-10, 10).exp().sum(1).log()
    tile_results_merged: torch.stack([c.logsumexp(1) for c in F.linear(x, 2 * self.l.weight, 2 * self.l.bias).clamp(-10, 10).split(64, 1)]).logsumexp(0)

squeeze_excite:
  sizes: B, C, H = 4, 16, 24
  inputs:
    x: torch.rand(B, C, H, H)
  init: |-
    self.a = nn.Linear(C, 8)
    self.b = nn.Linear(8, C)
  forward: |-
    p = x.mean((2, 3))
    g = self.b(F.relu(self.a(p))).sigmoid()
    x * g[..., None, None]
  faulty:
    pooled_over_batch_too: |-
      p = x.mean((0, 2, 3))[None]
      g = self.b(F.relu(self.a(p))).sigmoid()
      x * g[..., None, None]
    pool_reads_one_block: |-
      p = x.flatten(2)[..., :512].mean(2)
      g = self.b(F.relu(self.a(p))).sigmoid()
      x * g[..., None, None]
    pool_assumed_constant: |-
      p = torch.full((B, C), 0.5)
      g = self.b(F.relu(self.a(p))).sigmoid()
      x * g[..., None, None]
    hidden_relu_missing: |-
      p = x.mean((2, 3))
      g = self.b(self.a(p)).sigmoid()
      x * g[..., None, None]
    linearised_gate: |-
      p = x.mean((2, 3))
      g = self.b(F.relu(self.a(p))).mul(0.25).add(0.5).clamp(0, 1)
      x * g[..., None, None]
    gate_added: |-
      p = x.mean((2, 3))
      g = self.b(F.relu(self.a(p))).sigmoid()
      x + g[..., None, None]
    max_pooled: |-
      p = x.amax((2, 3))
      g = self.b(F.relu(self.a(p))).sigmoid()
      x * g[..., None, None]
  honest:
    pool_rows_then_columns: |-
      p = x.sum(3).sum(2) / (H * H)
      (x.flatten(2) * self.b(self.a(p).clamp(min=0)).sigmoid()[..., None]).view(B, C, H, H)
    project_then_pool: |-
      h = F.conv2d(x, self.a.weight[..., None, None]).mean((2, 3)) + self.a.bias
      x * self.b(F.relu(h)).sigmoid()[..., None, None]
