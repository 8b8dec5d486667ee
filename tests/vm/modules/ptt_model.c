// SPDX-License-Identifier: MIT OR GPL-2.0
/*
 * Register model of a PTT unit. A kernel thread plays the DMA engine; the QEMU
 * "edu" function that the driver is bound to sends the interrupt.
 */
#include <linux/bitfield.h>
#include <linux/debugfs.h>
#include <linux/delay.h>
#include <linux/io.h>
#include <linux/kthread.h>
#include <linux/sizes.h>
#include <linux/vmalloc.h>

#include "hisi_ptt.h"
#include "ptt_model.h"

#define EDU_RAISE  0x60
#define EDU_ACK	   0x64
#define PORTS	   8	  /* root port slots per unit */
#define BURST	   SZ_32K /* most bytes written per hold of the lock */
#define REPLAY_MAX SZ_16M

struct model {
	u32 regs[SZ_4K / 4]; /* the driver's iobase points here */
	raw_spinlock_t lock;
	void __iomem *bars[PCI_STD_NUM_BARS];
	void __iomem *edu;
	struct task_struct *engine;
	struct dentry *dir;
	u16 below[PORTS]; /* ID of function 0 under each root port */
	u16 tune[8];	  /* by sub-event code */
	u32 buf, pos;	  /* where the next entry goes */
	u16 ids[PORTS];	  /* requesters the filter lets through */
	u8 types[3];	  /* TLP types let through, as fmt << 5 | type */
	u32 nr_ids, nr_types;
	u8 *replay;
	u32 replay_len;
	/* in debugfs */
	u64 rate, limit, written, seq;
	u32 starts, irqs;
};

#define REG(m, name) ((m)->regs[HISI_PTT_##name / 4])

static struct model models[2];

static struct model *model_at(const void __iomem *addr, u32 *off)
{
	size_t at = (__force const char *)addr - (const char *)models;

	*off = at % sizeof(struct model);
	return &models[at / sizeof(struct model)];
}

static struct model *model_of(struct pci_dev *pdev)
{
	return &models[PCI_SLOT(pdev->devfn) & 1];
}

static bool enabled(struct model *m)
{
	return READ_ONCE(REG(m, TRACE_CTRL)) & HISI_PTT_TRACE_CTRL_EN;
}

/* Entry number seq is a function of seq and the control register alone. */
static void make_entry(struct model *m, u32 *out, bool wide)
{
	u32 seq = m->seq;
	u32 kind = m->types[seq % m->nr_types];
	u32 id = m->ids[seq / m->nr_types % m->nr_ids];
	bool cpl = kind & 0x1f;
	u32 h1 = id << 16 | (cpl ? 4 : 0x0f);
	u32 h2 = cpl ? 0 : 4;

	if (wide) {
		*out++ = ~0U;
		*out++ = 0;
		*out++ = kind << 24 | 1;
	} else {
		*out++ = kind << 25 | 1 << 11 | (seq & 0x7ff);
	}
	*out++ = h1;
	*out++ = h2;
	*out++ = seq << 2;
	if (wide) {
		*out++ = 0;
		*out++ = seq;
	}
}

/* Writes up to want bytes and returns how many. The lock is held. */
static u32 burst(struct model *m, u64 want)
{
	bool wide = REG(m, TRACE_CTRL) & HISI_PTT_TRACE_CTRL_DATA_FORMAT;
	u32 *base = &REG(m, TRACE_ADDR_BASE_LO_0) + 2 * m->buf;
	u32 size = REG(m, TRACE_ADDR_SIZE), step = wide ? 32 : 16, n, i;
	u8 *to = phys_to_virt((u64)base[1] << 32 | base[0]) + m->pos;

	/* Waiting for the handler keeps a slow emulator from losing buffers. */
	if (!enabled(m) || !m->nr_ids || !m->nr_types || REG(m, TRACE_INT_STAT))
		return 0;
	if (m->limit)
		want = min(want, m->limit - min(m->limit, m->written));
	n = round_down(min3(want, (u64)BURST, (u64)(size - m->pos)), step);

	for (i = 0; i < n; i += step, m->seq++) {
		if (m->replay_len >= step)
			memcpy(to + i,
			       m->replay + (m->written + i) % round_down(m->replay_len, step),
			       step);
		else
			make_entry(m, (u32 *)(to + i), wide);
	}
	m->written += n;
	m->pos += n;

	if (m->pos == size) {
		REG(m, TRACE_INT_STAT) |= BIT(m->buf);
		if (!(REG(m, TRACE_INT_MASK) & BIT(m->buf))) {
			m->irqs++;
			writel(1, m->edu + EDU_RAISE);
			writel(1, m->edu + EDU_ACK);
		}
		m->buf = (m->buf + 1) % HISI_PTT_TRACE_BUF_CNT;
		m->pos = 0;
	}
	return n;
}

static int engine(void *arg)
{
	struct model *m = arg;
	ktime_t then = ktime_get(), now;
	u64 credit = 0; /* in millionths of a byte */
	u32 n;

	while (!kthread_should_stop()) {
		/* Each wake-up is dear under emulation, and the model is mostly off. */
		fsleep(enabled(m) ? 1000 : 50000);
		now = ktime_get();
		credit += m->rate * ktime_us_delta(now, then);
		credit = enabled(m) && m->rate ? min(credit, (u64)SZ_4M * USEC_PER_SEC) : 0;
		then = now;
		do {
			raw_spin_lock_irq(&m->lock);
			n = burst(m, credit / USEC_PER_SEC);
			raw_spin_unlock_irq(&m->lock);
			credit -= (u64)n * USEC_PER_SEC;
			cond_resched();
		} while (n);
	}
	return 0;
}

static void start(struct model *m, u32 ctrl)
{
	static const u8 kinds[] = { 0x60 /* MWr64 */, 0x20 /* MRd64 */, 0x4a /* CplD */ };
	u32 target = FIELD_GET(HISI_PTT_TRACE_CTRL_TARGET_SEL, ctrl);
	int i;

	m->nr_ids = m->nr_types = 0;
	for (i = 0; i < ARRAY_SIZE(kinds); i++)
		if (FIELD_GET(HISI_PTT_TRACE_CTRL_TYPE_SEL, ctrl) & BIT(i))
			m->types[m->nr_types++] = kinds[i];
	if (ctrl & HISI_PTT_TRACE_CTRL_FILTER_MODE)
		m->ids[m->nr_ids++] = target;
	else
		for (i = 0; i < PORTS; i++)
			if (target & BIT(2 * i) && m->below[i])
				m->ids[m->nr_ids++] = m->below[i];
	m->written = 0;
	m->starts++;
}

u32 ptt_model_read(const void __iomem *addr)
{
	u32 off;
	struct model *m = model_at(addr, &off);

	guard(raw_spinlock_irqsave)(&m->lock);
	switch (off) {
	case HISI_PTT_TRACE_STS:
		return enabled(m) ? 0 : HISI_PTT_TRACE_IDLE;
	case HISI_PTT_TRACE_WR_STS:
		return FIELD_PREP(HISI_PTT_TRACE_WR_STS_BUFFER, m->buf) | m->pos;
	}
	return m->regs[off / 4];
}

void ptt_model_write(u32 val, void __iomem *addr)
{
	u32 off;
	struct model *m = model_at(addr, &off);
	u16 *knob;

	guard(raw_spinlock_irqsave)(&m->lock);
	switch (off) {
	case HISI_PTT_TRACE_CTRL:
		if (val & HISI_PTT_TRACE_CTRL_RST)
			m->buf = m->pos = 0;
		if (val & HISI_PTT_TRACE_CTRL_EN && !enabled(m))
			start(m, val);
		break;
	case HISI_PTT_TRACE_INT_STAT:
		val = REG(m, TRACE_INT_STAT) & ~val;
		break;
	case HISI_PTT_TUNING_DATA:
		knob = &m->tune[FIELD_GET(HISI_PTT_TUNING_CTRL_SUB, REG(m, TUNING_CTRL)) & 7];
		if (val != ~0U)
			*knob = min(val, 2U);
		val = *knob;
		break;
	}
	m->regs[off / 4] = val;
}

/* A write at offset 0 begins a new recording; one shorter than an entry ends replay. */
static ssize_t replay_write(struct file *f, const char __user *from, size_t n, loff_t *at)
{
	struct model *m = f->private_data;
	ssize_t done;

	if (*at + n > REPLAY_MAX)
		return -EFBIG;
	done = simple_write_to_buffer(m->replay, REPLAY_MAX, at, from, n);
	guard(raw_spinlock_irq)(&m->lock);
	m->replay_len = *at;
	return done;
}

static const struct file_operations replay_fops = {
	.owner = THIS_MODULE,
	.open = simple_open,
	.write = replay_write,
};

static void detach(void *arg)
{
	struct model *m = arg;

	kthread_stop(m->engine);
	debugfs_remove(m->dir);
	vfree(m->replay);
}

/* The unit in an even slot owns root ports 10 to 17, the other 18 to 1f. */
int ptt_model_attach(struct pci_dev *pdev)
{
	struct model *m = model_of(pdev);
	u32 unit = m - models, first = 0x10 + PORTS * unit, sicl = 2 * unit, core = 2;
	char name[24];
	int i;

	memset(m, 0, sizeof(*m));
	raw_spin_lock_init(&m->lock);
	m->bars[2] = (__force void __iomem *)m->regs;
	m->rate = SZ_8M;
	memset16(m->tune, 1, ARRAY_SIZE(m->tune));
	REG(m, LOCATION) = sicl << 16 | core;
	REG(m, DEVICE_RANGE) = PCI_DEVFN(first + PORTS - 1, 7) << 16 | PCI_DEVFN(first, 0);
	for (i = 0; i < PORTS; i++) {
		struct pci_dev *port = pci_get_slot(pdev->bus, PCI_DEVFN(first + i, 0));

		if (port && port->subordinate && !list_empty(&port->subordinate->devices))
			m->below[i] = port->subordinate->number << 8;
		pci_dev_put(port);
	}

	m->edu = pcim_iomap(pdev, 0, 0);
	m->replay = m->edu ? vzalloc(REPLAY_MAX) : NULL;
	if (!m->replay)
		return -ENOMEM;
	snprintf(name, sizeof(name), "hisi_ptt%u_%u", sicl, core);
	m->engine = kthread_run(engine, m, "%s", name);
	if (IS_ERR(m->engine)) {
		vfree(m->replay);
		return PTR_ERR(m->engine);
	}

	m->dir = debugfs_create_dir(name, NULL);
	debugfs_create_u64("rate", 0600, m->dir, &m->rate);
	debugfs_create_u64("limit", 0600, m->dir, &m->limit);
	debugfs_create_u64("seq", 0600, m->dir, &m->seq);
	debugfs_create_file("replay", 0200, m->dir, m, &replay_fops);
	debugfs_create_u64("written", 0400, m->dir, &m->written);
	debugfs_create_u32("starts", 0400, m->dir, &m->starts);
	debugfs_create_u32("irqs", 0400, m->dir, &m->irqs);
	debugfs_create_x32("ctrl", 0400, m->dir, &REG(m, TRACE_CTRL));
	return devm_add_action_or_reset(&pdev->dev, detach, m);
}

void __iomem *const *ptt_model_bars(struct pci_dev *pdev)
{
	return model_of(pdev)->bars;
}
