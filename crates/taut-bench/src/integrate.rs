//! The integrator behind the references that have no elementary closed form.

/// The longest step, in s. It leaves a truncation error near 1e-14 rad in the tumbling box's attitude at 10 s.
const MAX_STEP: f64 = 1e-4;

/// Classical Runge-Kutta for y' = f(y), with compensated sums so that rounding does not build up.
pub struct Integrator<const N: usize> {
    pub time: f64,
    pub state: [f64; N],
    lost: [f64; N],
}

impl<const N: usize> Integrator<N> {
    pub fn new(time: f64, state: [f64; N]) -> Self {
        Self { time, state, lost: [0.0; N] }
    }

    pub fn advance_to(&mut self, time: f64, rate: impl Fn(&[f64; N]) -> [f64; N]) -> [f64; N] {
        let steps = ((time - self.time) / MAX_STEP).ceil();
        let h = (time - self.time) / steps;
        for _ in 0..steps as u64 {
            self.step(h, &rate);
        }
        self.time = time;
        self.state
    }

    fn step(&mut self, h: f64, rate: impl Fn(&[f64; N]) -> [f64; N]) {
        let ahead = |slope: &[f64; N], span: f64| rate(&std::array::from_fn(|i| self.state[i] + span * slope[i]));
        let k1 = rate(&self.state);
        let k2 = ahead(&k1, h / 2.0);
        let k3 = ahead(&k2, h / 2.0);
        let k4 = ahead(&k3, h);
        for i in 0..N {
            let change = h / 6.0 * (k1[i] + 2.0 * (k2[i] + k3[i]) + k4[i]) + self.lost[i];
            let sum = self.state[i] + change;
            self.lost[i] = change - (sum - self.state[i]);
            self.state[i] = sum;
        }
    }
}
